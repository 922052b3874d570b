"""What dnf is asked on RHEL, Rocky and AlmaLinux, which repositories it gets, and which answers are refused."""

import hashlib
from dataclasses import replace

import pytest
from cudafit.base.findings import CudafitError
from cudafit.base.paths import HostPath
from cudafit.base.version import Version
from cudafit.catalog.repository_keys import key_of
from cudafit.formats import openpgp
from cudafit.host import owned, records
from cudafit.install.driver import build_tools
from cudafit.model.plan import PlannedDriver, PlannedKernel
from cudafit.packages import repository, session
from cudafit.packages.transaction import Request

from tests.install.fake_dnf import HEADERS, MATCHED, RELEASE, VERSION, Enterprise

DRIVER = PlannedDriver(Version("580.95.05"), "nvidia", "install", None, kernels=(PlannedKernel(RELEASE, None),))
EPEL = "/etc/yum.repos.d/cudafit-epel.repo"
NVIDIA = "/etc/yum.repos.d/cuda-rhel9.repo"


@pytest.fixture
def system(machine, mirror):
    return Enterprise(machine, mirror)


def refused(code, work, *arguments):
    with pytest.raises(CudafitError) as caught:
        work(*arguments)
    assert caught.value.findings[0].code == code, caught.value
    return caught.value.findings[0]


def foresee(host, request):
    with session.manager_for(host) as manager:
        return session.foresee(manager, request)


def test_dkms_comes_from_epel_through_the_mirror(system, machine, mirror):
    system.only_in["dkms"] = "epel"
    session.ensure(system.host(), "driver", ["dkms"])
    assert f"baseurl={mirror.url}/dl.fedoraproject.org/pub/epel/9/Everything/x86_64/\n" in machine.text(EPEL)
    assert "gpgcheck=1" in machine.text(EPEL)
    assert "module_hotfixes" not in machine.text(EPEL)
    assert list(openpgp.keys(machine.data("/etc/pki/rpm-gpg/cudafit-epel.asc"))) == [system.epel_key.upper()]


def test_what_needs_no_epel_neither_adds_nor_reads_it(system, machine, mirror):
    machine.write(EPEL, "[cudafit-epel]\nbaseurl=https://unreachable.test/\n")
    session.ensure(system.host(), "toolkit", ["gcc-c++"])
    assert (mirror.seen, "epel" in system.view) == ([], False)


def test_epels_key_has_to_be_the_known_one(system):
    system.only_in["dkms"] = "epel"
    finding = refused("signing-key", session.ensure, system.host(signing_keys={}), "driver", ["dkms"])
    assert "FF8AD1344597106ECE813B918A3872BF3228467C" in finding.message


def test_without_leave_to_add_repositories_the_fix_names_epel(system, mirror):
    system.only_in["dkms"] = "epel"
    finding = refused("package-conflict", session.ensure, system.host(add_repositories=False), "driver", ["dkms"])
    assert ("enable EPEL" in finding.fix, mirror.seen) == (True, [])


def test_the_users_epel_is_never_doubled(system, machine, mirror):
    machine.write("/etc/yum.repos.d/epel.repo", "[epel]\nmetalink=https://mirrors.test/\n")
    system.only_in["dkms"] = "nowhere"
    refused("package-conflict", session.ensure, system.host(), "driver", ["dkms"])
    assert mirror.seen == []


@pytest.mark.parametrize(("others", "left"), [("", []), ("[epel]\n", ["epel"]), ("[nvidia]\n", ["nvidia"])])
def test_each_key_goes_unless_the_user_has_its_repository(system, machine, others, left):
    system.only_in["dkms"] = "epel"
    host = system.host()
    with session.manager_for(host, repository.cuda_repository(host)) as manager:
        manager.simulate(session.tools(["dkms"]))
        manager.add_sources()
        machine.write("/etc/yum.repos.d/others.repo", others)
        keys = manager.trusted_keys(map(HostPath, records.load(host).files[repository.GROUP]))
        owned.release(host, repository.GROUP)
        manager.forget_keys(keys)
    erased = "".join(command[-1] for command in system.asked("rpm") if "--erase" in command)
    held = {"epel": system.epel_key, "nvidia": system.nvidia_key}
    assert [name for name, key in held.items() if key[-8:].lower() not in erased] == left
    assert not machine.exists(EPEL)


@pytest.mark.parametrize(
    "name",
    ["crb", "powertools", "codeready-builder-for-rhel-9-x86_64-rpms", "codeready-builder-for-rhel-9-rhui-rpms"],
)
def test_the_builder_repository_is_enabled_for_the_transaction_alone(system, machine, name):
    text = f"[{name}]\nenabled=0\n[crb-source]\nenabled=0\n[codeready-builder-for-rhel-9-rhui-debug-rpms]\nenabled=0\n"
    machine.write("/etc/yum.repos.d/builder.repo", text)
    system.only_in["ocl-icd"] = name
    foresee(system.host("rhel9"), session.tools(["ocl-icd"]))
    assert [word for word in system.asked()[-1] if word.endswith(".enabled=1")] == [f"--setopt={name}.enabled=1"]
    assert machine.text("/etc/yum.repos.d/builder.repo") == text.strip()


@pytest.mark.parametrize(
    ("platform", "arch", "address"),
    [
        ("rocky9", "x86_64", "dl.rockylinux.org/vault/rocky/9.5/AppStream/x86_64/os/"),
        ("almalinux9", "sbsa", "repo.almalinux.org/vault/9.5/AppStream/aarch64/os/"),
    ],
)
def test_headers_that_have_left_the_repositories_come_from_the_vault(system, machine, mirror, platform, arch, address):
    machine.write("/etc/os-release", "VERSION_ID=9.6\n")
    system.only_in[HEADERS] = "9.5-AppStream"
    session.ensure(system.host(platform, arch), "driver", [HEADERS])
    entry = system.view.partition(f"baseurl={mirror.url}/{address}\n")[2].partition("[")[0].split()
    assert {"includepkgs=kernel*", "gpgcheck=1", "gpgkey=file:///etc/pki/rpm-gpg/RPM-GPG-KEY-Rocky-9"} <= set(entry)
    assert machine.names("/etc/yum.repos.d") == ["system.repo"]


@pytest.mark.parametrize("platform", ["rocky9", "rhel9"])
@pytest.mark.parametrize("lacking", [HEADERS, MATCHED])
def test_headers_that_are_nowhere_ask_for_a_newer_kernel(system, platform, lacking):
    system.only_in[lacking] = "nowhere"
    system.noise = "Error: Failed to download metadata for repo 'cudafit-vault-9.5-BaseOS': Status code: 403\n"
    finding = refused("module-not-built", build_tools.ensure, system.host(platform), DRIVER)
    assert (lacking in finding.message, finding.fix) == (True, "update the kernel and reboot, then run again.")


@pytest.mark.parametrize(
    ("platform", "wanted", "more", "named"),
    [
        ("rocky9", "dkms", "kernel-core 5.14.0-570.58.1.el9_6 x86_64", [MATCHED]),
        ("rhel10", "kmod-nvidia-open-dkms", "bash 5-1 x86_64", [MATCHED]),
        ("rocky9", "dkms", f"kernel-devel-matched {VERSION} x86_64", []),
        ("rocky9", "gcc", "bash 5-1 x86_64", []),
        ("rhel8", "dkms", "bash 5-1 x86_64", []),
    ],
)
def test_dkms_gets_the_matched_headers_of_the_running_kernel(system, platform, wanted, more, named):
    system.installed.append(more)
    foresee(system.host(platform), session.tools([wanted]))
    assert [word for word in system.asked()[-1] if "matched" in word] == named


def test_an_image_gets_the_matched_headers_of_its_newest_kernel(system, machine):
    machine.kernel = "6.8.0-1015-aws"
    system.installed.append("kernel-core 5.14.0-70.13.1.el9_0 x86_64")
    foresee(system.host(), session.tools(["dkms"]))
    assert system.asked()[-1][-1] == MATCHED


def test_a_kernels_packages_are_not_named_after_kernel_core(system, machine):
    machine.write(f"/boot/config-{RELEASE}", "CONFIG_DRM=m\n")
    with session.manager_for(system.host(), refresh=False) as manager:
        assert build_tools.needs(manager, DRIVER)[0][-2:] == [HEADERS, f"kernel-modules-{VERSION}"]


@pytest.mark.parametrize(
    "row",
    [
        " kernel-core  x86_64  5.14.0-570.58.1.el9_6  baseos  18 M\n",
        " kernel-64k-core  aarch64  5.14.0-570.58.1.el9_6  baseos  18 M\n",
        " kmod-nvidia-580.95.05-5.14.0-570.12.1\n          x86_64  3:580.95.05-3.el9_6  cuda-rhel9  70 M\n",
    ],
)
def test_a_transaction_that_adds_a_kernel_or_a_prebuilt_module_is_refused(system, row):
    system.table += f"Installing dependencies:\n{row}"
    request = Request({"nvidia-driver-cuda": "3:580.95.05-1.el9"}, driver=DRIVER.version)
    assert row.split()[0] in refused("unsafe-transaction", foresee, system.host(), request).message


def test_a_table_with_wrapped_rows_streams_and_skipped_packages_is_read(system):
    system.noise = "Updating Subscription Management repositories.\nUnable to read consumer identity\n\n"
    system.table = (
        "Installing:\n nvidia-driver-cuda\n                x86_64 3:580.95.05-1.el8\n"
        "                                  rhel-8-appstream-rhui-rpms 500 k\n"
        "     replacing  nvidia-smi.x86_64 3:550.163.01-1.el8\n"
        "Enabling module streams:\n nvidia-driver         latest-dkms\n"
        "Skipping packages with broken dependencies:\n kernel-core x86_64 4.18.0-553.el8_10 baseos 43 M\n"
    )
    outcome = foresee(system.host("rhel8"), Request(any_version=("x",), driver=DRIVER.version))
    assert outcome.install == {"nvidia-driver-cuda": "3:580.95.05-1.el8"}


def test_32_bit_builds_are_neither_offered_nor_taken_for_the_installed_version(system, machine):
    def repoquery(*words):
        wanted = next((word.removeprefix("--arch=").split(",") for word in words if "--arch=" in word), None)
        builds = {"x86_64": "580.95.05", "i686": "590.48.01"}
        return "".join(f"@@libnvidia-ml 3:{it}-1\n" for arch, it in builds.items() if not wanted or arch in wanted)

    machine.programs["dnf"] = repoquery
    system.installed += ["libnvidia-ml 3:580.95.05-1 x86_64", "libnvidia-ml 3:570.211.01-1 i686"]
    host = system.host()
    with session.manager_for(host, repository.cuda_repository(host)) as manager:
        assert [it.version for it in manager.index("nvidia")["libnvidia-ml"]] == ["3:580.95.05-1"]
        assert manager.installed()["libnvidia-ml"] == "3:580.95.05-1"


@pytest.mark.parametrize("theirs", ["", "[cuda-rhel9-x86_64]\nbaseurl=https://site.test/"])
def test_cudafits_entry_gives_no_updates_to_a_driver_with_prebuilt_modules(system, machine, theirs):
    system.installed.append("kmod-nvidia-open 580.95.05-1.el9 x86_64")
    machine.write(NVIDIA, theirs)
    host = system.host()
    with session.manager_for(host, repository.cuda_repository(host)) as manager:
        manager.add_sources()
    assert machine.text(NVIDIA) == theirs if theirs else "excludepkgs=nvidia-*," in machine.text(NVIDIA)


def test_rhel_10s_key_is_known_by_its_files_digest(system, machine, mirror):
    key = openpgp.armor(mirror.files["D42D0685.pub"]).encode()
    mirror.files["CDF6BA43.pub"] = key.replace(b"-----\n", b"-----\nVersion: GnuPG v2\n", 1)
    host, stored = system.host("rocky10"), HostPath("/etc/key.asc")
    real = repository.cuda_repository(host)
    digest = key_of("rhel10", host.platform.family).file_digest
    assert digest in refused("signing-key", repository.armored_key, host, real, stored).message

    known = replace(real, key_digest=hashlib.sha256(key).hexdigest())
    machine.write(str(stored), key + key)
    assert repository.armored_key(host, known, stored) == key
    machine.write(str(stored), key)
    mirror.files.clear()
    assert repository.armored_key(host, known, stored) == key
