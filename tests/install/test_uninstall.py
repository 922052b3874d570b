"""Removing the layers from the fake machine."""

from tests.install.fake_apt import Package

LEFT = ("/run", "/etc/ld.so.cache", "/var/lib/dpkg/lock")


def test_all_of_the_users_comes_back_or_stays(run, machine):
    machine.apt.put(next(package for package in machine.apt.offered if package.name == "make"))
    machine.write("/etc/profile.d/zz-cudafit.sh", "mine\n")
    machine.path("/etc/profile.d/zz-cudafit.sh").chmod(0o640)
    machine.write("/opt/cudafit/clone/site.yml", "mine\n")
    machine.write("/var/cache/cudafit/thesis.pdf", "mine\n")
    run.take_cudnn_from_archive()
    before = machine.state(*LEFT)
    run.converge()
    assert machine.state(*LEFT) != before
    run.uninstall()
    assert machine.state(*LEFT) == before
    assert run.uninstall().changes == []


def test_a_tool_that_a_later_package_needs_stays(installed, machine):
    machine.apt.put(Package("virtualbox-dkms", "7", depends=("dkms",)))
    assert "dkms" in installed.uninstall().notes[0]
    assert sorted(machine.versions()) == ["dkms", "kmod", "virtualbox-dkms"]


def test_a_layer_that_the_users_program_needs_is_refused_whole(installed, machine):
    machine.apt.put(Package("trainer", "1", depends=("libcudnn9-cuda-12",)))
    before = machine.state(*LEFT)
    assert "would remove trainer" in installed.fails("unsafe-transaction", installed.uninstall)
    assert machine.state(*LEFT) == before


def test_one_layer_goes_alone(installed, machine):
    before = machine.versions()
    installed.uninstall("cudnn")
    assert machine.versions() == {name: version for name, version in before.items() if "cudnn" not in name}
    assert "cudnn" not in machine.text("/etc/apt/preferences.d/00-cudafit.pref")
    assert (list(installed.record.layers), machine.loaded()) == (["driver", "toolkit"], "535.183.01")


def test_the_driver_is_not_taken_from_a_job(installed, machine):
    machine.start_job()
    before = machine.state(*LEFT)
    installed.fails("gpu-in-use", installed.uninstall)
    assert machine.state(*LEFT) == before


def test_a_stack_that_cudafit_only_kept_stays(run, machine):
    for package in machine.apt.offered:
        if "580" not in package.name:
            machine.apt.put(package)
    machine.programs["modprobe"]("nvidia")
    before = machine.state(*LEFT)
    run.set_actions("keep")
    run.converge()
    run.uninstall()
    assert machine.state(*LEFT) == before
