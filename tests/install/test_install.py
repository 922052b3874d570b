"""Installing the layers on the fake machine."""

import pytest

from tests.install.conftest import public_key
from tests.install.fake_apt import Package, Refusal
from tests.install.fake_machine import TOOLKIT

BOOKKEEPING = ("/run", "/var/cache")


def test_a_fresh_host_gets_each_layer_pinned_and_active(installed, machine):
    pins = machine.text("/etc/apt/preferences.d/00-cudafit.pref")
    for name, version in {
        "nvidia-dkms-535-server": "535.183.01-0ubuntu1",
        "cuda-compiler-12-2": "12.2.2-1",
        "libcudnn9-dev-cuda-12": "9.1.0.70-1",
    }.items():
        assert machine.versions()[name] == version
        assert f"Package: {name}\nPin: version {version}\n" in pins
    assert (machine.loaded(), machine.real("/usr/local/cuda")) == ("535.183.01", TOOLKIT)
    assert f"{TOOLKIT}/lib64/libcudart.so.12" in machine.text("/etc/ld.so.cache")
    assert [layer.complete for layer in installed.record.layers.values()] == [True] * 3


@pytest.mark.parametrize("archive", [False, True])
def test_check_mode_shows_a_whole_installation_and_leaves_no_trace(run, machine, archive):
    if archive:
        run.take_cudnn_from_archive()
    before = machine.state()
    shown = "".join(f"{change.subject}\n{change.after}" for change in run.converge(check_mode=True).changes)
    assert machine.state() == before
    for part in ("nvidia-dkms-535-server", "cuda-compiler-12-2", "9.1.0.70", "blacklist nouveau", "zz-cudafit.sh"):
        assert part in shown


def test_check_mode_leaves_a_swap_and_a_removal_undone(installed, machine):
    before = machine.state()
    installed.plan["driver"].update(version="580.95.05", action="replace")
    assert "580.95.05" in "".join(change.after for change in installed.converge(check_mode=True).changes)
    assert "packages" in [change.subject for change in installed.uninstall(check_mode=True).changes]
    assert machine.state() == before


def test_a_repository_with_another_key_is_not_added(run, machine, mirror):
    mirror.files["3bf863cc.pub"], other = public_key(b"\x04somebody else's key")
    assert other.upper() in run.fails("signing-key")
    assert machine.names("/usr/share/keyrings") == machine.names("/etc/apt/sources.list.d") == []


def test_of_a_key_file_only_the_expected_key_is_trusted(run, machine, mirror):
    expected = mirror.files["3bf863cc.pub"]
    mirror.files["3bf863cc.pub"] = public_key(b"\x04smuggled")[0] + expected
    machine.write("/usr/share/keyrings/cuda-archive-keyring.gpg", public_key(b"\x04stale")[0])
    run.converge()
    assert machine.data("/usr/share/keyrings/cuda-archive-keyring.gpg") == expected


def test_a_transaction_that_would_remove_the_users_program_is_not_run(installed, machine):
    machine.apt.put(Package("renderer", "1", depends=("libnvidia-compute-535-server",)))
    installed.plan["driver"].update(version="580.95.05", action="replace")
    before = machine.state(*BOOKKEEPING)
    assert "would remove renderer" in installed.fails("unsafe-transaction")
    assert machine.state(*BOOKKEEPING) == before


def test_a_toolkit_that_would_bring_another_driver_is_not_installed(run, machine):
    greedy = Package("g++", "2", depends=("libnvidia-compute-580-server",), files=("/usr/bin/g++",))
    machine.apt.offered.append(greedy)
    assert "libnvidia-compute-580-server" in run.fails("unsafe-transaction")
    assert "libnvidia-compute-580-server" not in machine.versions()


def test_a_package_manager_that_exits_0_without_the_package_is_not_believed(run, machine):
    machine.apt.on_install = lambda packages: machine.apt.take("cuda-compiler-12-2")
    assert "cuda-compiler-12-2 is absent" in run.fails("install-failed")


@pytest.mark.parametrize(
    ("layer", "package"),
    [("driver", "nvidia-dkms-535-server"), ("toolkit", "cuda-compiler-12-2"), ("cudnn", "libcudnn9-cuda-12")],
)
def test_a_layer_whose_installation_was_cut_off_is_marked_incomplete(run, machine, layer, package):
    def cut(packages):
        if package in [it.name for it in packages]:
            raise Refusal("E: Sub-process /usr/bin/dpkg received signal 9.")

    machine.apt.on_install = cut
    run.fails("install-failed")
    assert [name for name, it in run.record.layers.items() if not it.complete] == [layer]
    assert package in run.record.added[layer]
    machine.apt.on_install = lambda packages: None
    run.converge()
    assert run.record.layers[layer].complete
