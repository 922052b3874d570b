import tempfile
from pathlib import Path

import pytest
from cudafit.host import download

from testbed import kubernetes
from tests.install.fake_machine import FakeMachine
from tests.mirror import serving

# The longest first, so that both workers end at about the same time.
ORDER = ("test_scenario[real]", "@old", "@catalog", "test_molecule.py", "scenarios/", "fleet/")


def pytest_collection_modifyitems(items):
    def rank(item):
        name = item.nodeid + "".join(f"@{mark.args[0]}" for mark in item.iter_markers("xdist_group"))
        place = next((place for place, part in enumerate(ORDER) if part in name), len(ORDER))
        return not item.get_closest_marker("slow"), place

    items.sort(key=rank)


@pytest.fixture(scope="session", autouse=True)
def shared_payloads():
    # Beside Ansible's own temporary folder, since they are shared as hard links.
    home = Path.home() / ".ansible"
    home.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=home) as folder, pytest.MonkeyPatch.context() as patch:
        patch.setenv("CUDAFIT_TESTS_PAYLOADS", folder)
        patch.setenv("ANSIBLE_CALLBACK_PLUGINS", str(Path(__file__).with_name("callback_plugins")))
        yield


@pytest.fixture
def machine(tmp_path):
    return FakeMachine(tmp_path / "machine")


@pytest.fixture
def mirror(monkeypatch):
    monkeypatch.setattr(download, "PAUSES", (0, 0, 0))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with serving() as server:
        yield server


@pytest.fixture
def cluster(tmp_path_factory):
    with kubernetes.cluster(tmp_path_factory.mktemp("cluster")) as running:
        yield running
