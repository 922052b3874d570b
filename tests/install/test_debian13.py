"""apt's sources on Debian 13."""

from cudafit.base.paths import APT_COMPONENTS
from cudafit.host.changes import Host
from cudafit.model.plan import PlannedPlatform
from cudafit.model.settings import parse
from cudafit.packages import repository, session
from cudafit.packages.apt.view import View

from tests.install.conftest import public_key

PLATFORM = PlannedPlatform("debian13", "apt", "debian13", "x86_64")


def test_its_repository_has_a_key_of_its_own(machine):
    found = repository.cuda_repository(Host(machine, platform=PLATFORM))
    assert found.key_url.endswith(f"/debian13/x86_64/{found.fingerprint[-8:]}.pub")
    assert found.fingerprint != PLATFORM.family.key_fingerprint


def test_debian_12s_entry_is_disabled_even_when_nothing_is_installed(machine, mirror):
    mirror.files["8793F200.pub"], fingerprint = public_key(b"\x04the repository's key")
    machine.write("/etc/os-release", 'ID=debian\nVERSION_ID="13"\n')
    machine.write("/etc/apt/sources.list.d/old.list", "deb https://site.test/compute/cuda/repos/debian12/x86_64/ /\n")
    settings = parse({"mirror": mirror.url, "signing_keys": {"debian13": fingerprint}})
    session.repair_sources(Host(machine, settings, PLATFORM))
    assert machine.text("/etc/apt/sources.list.d/old.list").startswith("# Disabled by cudafit: deb ")


def test_the_components_are_added_to_an_archive_that_a_list_of_mirrors_names(machine):
    address = "mirror+file:///etc/apt/mirrors/debian.list"
    machine.write("/etc/apt/sources.list", f"deb {address} trixie main\n")
    host = Host(machine, platform=PLATFORM)
    with host.scratch() as folder:
        view = View(host, None, folder)
        view.build()
        view.add_components([("Debian", "mirror+file:/etc/apt/mirrors/debian.list/", "trixie", "main")])
        view.copy_to_host()
    assert host.text(APT_COMPONENTS) == f"deb {address} trixie contrib non-free non-free-firmware\n"
