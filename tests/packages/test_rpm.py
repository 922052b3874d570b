"""What yum and dnf are asked, and which of the host's repositories serve as NVIDIA's."""

import pytest
from cudafit.base.paths import CLAIM, HostPath
from cudafit.base.version import Version
from cudafit.host import owned
from cudafit.host.changes import Host
from cudafit.model.plan import PlannedPlatform
from cudafit.model.settings import parse
from cudafit.packages import repository, session
from cudafit.packages.rpm import sources
from cudafit.packages.transaction import Request

NVIDIAS = "baseurl=https://developer.download.nvidia.com/compute/cuda/repos/amzn2023/$basearch"
AMAZONS = "[amazonlinux-nvidia]\nmirrorlist=https://aws.test/list\ngpgkey=https://nvidia.test/compute/cuda/repos/key\n"
STREAM = "/etc/dnf/modules.d/nvidia-driver.module"


@pytest.fixture
def amazon(machine):
    def host(manager="dnf", **settings):
        machine.programs.update({manager: lambda *words: "Nothing to do", "rpm": lambda *words: "old 3:1-1 x86_64\n"})
        platform = PlannedPlatform(id="amzn2023", manager=manager, repository="amzn2023", arch="x86_64")
        return Host(machine, parse(settings), platform)

    return host


def read_repositories(host):
    """Those that dnf is asked for NVIDIA's packages."""
    host.machine.commands.clear()
    with session.manager_for(host, repository.cuda_repository(host)) as manager:
        manager.index("nvidia")
    words = [word for command in host.machine.commands for word in command]
    names = [name for word in words if word.startswith("--enablerepo=") for name in word.split("=")[1].split(",")]
    assert all(f"--setopt={name}.module_hotfixes=1" in words for name in names)
    return names


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (AMAZONS, ["amazonlinux-nvidia"]),
        (f"{AMAZONS}enabled = 0\n", []),
        (f"[site]\n{NVIDIAS}\n[other]\nbaseurl=https://other.test/%20\n", ["site"]),
        ("[cuda-amzn2023-x86_64]\nbaseurl=https://site.test/cuda\n", ["cuda-amzn2023-x86_64"]),
        ("no section", []),
    ],
)
def test_without_leave_to_add_one_the_hosts_enabled_repositories_serve(amazon, machine, text, names):
    machine.write("/etc/yum.repos.d/some.repo", text)
    assert read_repositories(amazon(add_repositories=False)) == names


def test_awss_repository_serves_for_the_whole_run_in_which_nvidias_was_out_of_reach(amazon, machine, mirror):
    machine.write("/etc/yum.repos.d/aws.repo", AMAZONS)
    machine.write(str(CLAIM), "first")
    host = amazon(mirror=mirror.url)
    assert read_repositories(host) == ["amazonlinux-nvidia"]
    mirror.files["repomd.xml"] = b"<repomd/>"
    assert read_repositories(host) == ["amazonlinux-nvidia"]
    machine.write(str(CLAIM), "second")
    assert not sources.amazons_must_serve(host, repository.cuda_repository(host), host.settings.cache / "indexes")


def test_a_key_on_nvidias_server_does_not_make_a_repository_nvidias():
    assert (sources.has_cuda_repository(AMAZONS), sources.has_cuda_repository(f"[a]\n{NVIDIAS}")) == (False, True)


@pytest.mark.parametrize(
    ("program", "asked"), [("yum", ["install", "new-2-1"]), ("dnf", ["install", "--allowerasing", "new-3:2-1"])]
)
def test_each_program_is_asked_in_its_own_words_and_removes_only_what_is_named(amazon, machine, program, asked):
    with session.manager_for(amazon(program), refresh=False) as manager:
        manager.simulate(Request({"new": "3:2-1"}, remove=("old",)))
    installation, removal = (command for command in machine.commands if command[0] == program)
    assert installation[-len(asked) :] == asked
    assert {"--setopt=clean_requirements_on_remove=0", "--disableexcludes=all"} <= set(removal)


@pytest.mark.parametrize(
    "before", ["", "[nvidia-driver]\nstate=\n", "[nvidia-driver]\nstream=580-open\nstate=enabled\n"]
)
def test_only_a_stream_that_dnf_enabled_for_cudafit_is_taken_back(amazon, machine, before):
    def dnf(*words):
        if "state=enabled" not in machine.text(STREAM):
            machine.write(STREAM, "[nvidia-driver]\nstream=open-dkms\nstate=enabled\n")
        seen.append(machine.text(STREAM))

    host, seen = amazon(), []
    machine.programs["dnf"] = dnf
    if before:
        machine.write(STREAM, before)
    with session.manager_for(host, refresh=False) as manager:
        manager.apply(Request({"driver": "3:580.1-1"}, driver=Version("580.1")), HostPath("/"))
    owned.release(host, repository.GROUP)
    assert (machine.text(STREAM), "580-open" in seen[0]) == (before.strip(), "580-open" in before)


def test_cudafits_entry_follows_the_mirror_and_keeps_the_users_edits(amazon, mirror):
    path = sources.FOLDER / "cuda-amzn2023.repo"
    mirror.files[repository.cuda_repository(amazon()).key_url.rpartition("/")[2]] = b""
    entry = "[cuda-amzn2023]\nbaseurl=https://old.test/\nusername=me\npassword=old\npriority=5\n"
    owned.write(amazon(), repository.GROUP, path, entry, 0o600)
    hosts = [amazon(), *(amazon(mirror=mirror.url.replace("//", "//me:new@")) for _ in range(2))]
    for host in hosts:
        session.repair_sources(host)
    assert [len(host.changes) for host in hosts] == [0, 1, 0]
    url = repository.cuda_repository(host).url
    assert host.text(path) == f"[cuda-amzn2023]\nbaseurl={url}\npriority=5\nusername=me\npassword=new\n"
    assert host.mode(path) == 0o600
