"""Installing with no network. From `offline` on, the mirror answers nothing, and notes each attempt."""

import gzip
import hashlib
import json
import shutil
import subprocess
from contextlib import ExitStack, contextmanager

import pytest

from testbed import hosts, uv
from testbed.small_wheels import publish
from tests.cli.running import PROGRAM
from tests.scenarios.patching import AFTER, BEFORE, BULLETIN, loaded, spoil
from tests.scenarios.support import (
    changed,
    fails,
    files,
    marks,
    packages,
    passes,
    reported,
    undone_by_uninstall,
    verified,
)

pytestmark = marks("patching")
BUNDLE = "playbooks/bundle.yml"
WATCHED = ("/etc", "/opt", "/usr/local", "/var/lib/cudafit", "/var/cache/cudafit/cudafit-bundle")
# uv locks its store of passwords with an empty file.
_HOME = "find /home -type f -size +0 | sort"


@contextmanager
def offline(host):
    host.fault(".", status=503)
    asked = len(host.requests())
    yield
    assert host.requests()[asked:] == []


def command(host, *words):
    arguments = [PROGRAM, *words, "-i", host.inventory, "-e", f"cudafit_report_dir={host.reports}"]
    done = subprocess.run(arguments, env=hosts.controller_environment(), stdin=subprocess.DEVNULL, capture_output=True)
    assert done.returncode == 0, done.stdout.decode() + done.stderr.decode()
    return done.stdout.decode()


def made_on(platform, folder, prepare=lambda host: None, **variables):
    with hosts.start(platform) as twin:
        prepare(twin)
        before = packages(twin), files(twin, *WATCHED)
        passes(twin, playbook=BUNDLE, cudafit_bundle=str(folder), **variables)
        assert (packages(twin), files(twin, *WATCHED)) == before
    subprocess.run(["sha256sum", "--quiet", "--check", "SHA256SUMS"], cwd=folder, check=True)
    return {"cudafit_bundle": str(folder)}


@contextmanager
def spoilt(folder, pattern, how):
    path = next(folder.glob(f"files/*/{pattern}"))
    right = path.read_bytes()
    how(path)
    yield path
    path.write_bytes(right)


def flip(path):
    data = path.read_bytes()
    path.write_bytes(data[:-9] + bytes([data[-9] ^ 1]) + data[-8:])


def forge(folder, pattern, edit):
    """Someone changes a file, and the bundle's own list with it."""
    (kit_file,) = folder.glob("kits/*.json")
    kit = json.loads(kit_file.read_text())
    name = next(name for name in kit["files"] if name.endswith(pattern))
    base = name.rpartition("/")[2]
    data = edit((folder / "files" / kit["files"][name]["sha256"][:16] / base).read_bytes())
    digest = hashlib.sha256(data).hexdigest()
    (folder / "files" / digest[:16]).mkdir()
    (folder / "files" / digest[:16] / base).write_bytes(data)
    kit["files"][name] = {"sha256": digest, "size": len(data)}
    kit_file.write_text(json.dumps(kit))


def name_packages_as_amazon_does(host, tmp_path):
    """Its indexes lead up out of the repository's folder, into a store that all releases share."""
    source = "/srv/mirror/*/cdn.amazonlinux.com/2023/x86_64"
    hosts.podman.run("cp", f"{host.container}:{host.run(f'echo {source}').output.strip()}", tmp_path / "rpms")
    store, repository = (tmp_path / "site/cdn.amazonlinux.com" / it for it in ("blobstore", "core/guids/1/x86_64"))
    shutil.copytree(tmp_path / "rpms", store, ignore=shutil.ignore_patterns("repodata"))
    repository.mkdir(parents=True)
    prefix = "--location-prefix=../../../../blobstore"
    hosts.fetch.run("createrepo_c", "--no-database", prefix, f"--outputdir={repository}", store)
    assert b'href="../../../../blobstore/' in gzip.decompress(next(repository.rglob("*primary*")).read_bytes())
    host.serve(tmp_path / "site")
    host.run("sed -i s,/2023/x86_64,/core/guids/1/x86_64, /etc/yum.repos.d/amazonlinux.repo")


@pytest.mark.parametrize(
    ("platform", "suffix"), [("ubuntu2204", "deb"), pytest.param("amzn2023", "rpm", marks=pytest.mark.sweep)]
)
def test_a_fresh_host_installs_from_a_bundle_unless_a_file_is_changed_or_missing(platform, suffix, tmp_path):
    folder = tmp_path / "usb stick"
    prepare = (lambda twin: name_packages_as_amazon_does(twin, tmp_path)) if suffix == "rpm" else lambda twin: None
    bundle = made_on(platform, folder, prepare, nvidia_container_toolkit_version="auto")
    with hosts.start(platform) as host, offline(host), undone_by_uninstall(host):
        before = packages(host), files(host, *WATCHED)
        with spoilt(folder, f"libcudnn9-cuda*.{suffix}", flip) as path:
            assert f"{path.name} in the bundle does not have the SHA-256" in fails(host, "bundle-damaged", **bundle)
        with spoilt(folder, "numpy*.whl", lambda path: path.unlink()) as path:
            assert f"{path.name} is missing" in fails(host, "bundle-damaged", **bundle)
        assert (packages(host), files(host, *WATCHED)) == before

        verified(host, nvidia_container_toolkit_version="auto", **bundle)
        assert "nvidia-container-toolkit" in packages(host)
        # A source that it cannot reach would fail each of the host's own updates.
        assert (
            host.run("grep -rli nvidia /etc/apt/sources.list.d /etc/yum.repos.d 2>/dev/null", check=False).output == ""
        )
        assert host.run("ls -A /var/cache/cudafit").output == ""
        assert changed(verified(host, nvidia_container_toolkit_version="auto", **bundle)) == 0


@pytest.mark.sweep
def test_what_a_bundle_lacks_or_cannot_vouch_for_is_refused_before_any_change(tmp_path):
    bundle = made_on("ubuntu2204", tmp_path)
    with hosts.start("ubuntu2204", kernel="generic") as other, offline(other):
        assert "linux-headers-6.8.0-52-generic" in fails(other, "bundle-incomplete", **bundle)
    with hosts.start("amzn2023") as other, offline(other):
        assert "nothing for amzn2023-x86_64, only for ubuntu2204-x86_64" in fails(other, "bundle-incomplete", **bundle)
    with hosts.start("ubuntu2204") as host, offline(host):
        before = packages(host)
        assert 'cuda_toolkit_version: "12.9"' in fails(host, "bundle-incomplete", cuda_toolkit_version="12.4", **bundle)
        assert "cuda-nsight" in fails(host, "bundle-incomplete", cuda_toolkit_components="full", **bundle)
        assert "libnvidia-container" in fails(
            host, "bundle-incomplete", nvidia_container_toolkit_version="auto", **bundle
        )
        assert "12.9.1" in command(host, "plan", "--bundle", tmp_path)
        assert changed(passes(host, "--check", **bundle)) == 1
        forge(tmp_path, "jammy-updates/InRelease", lambda data: data.replace(b"Origin: Ubuntu", b"Origin:  Ubuntu"))
        assert "apt does not accept the bundle's index of jammy-updates" in fails(host, "bundle-damaged", **bundle)
        assert packages(host) == before


@pytest.mark.sweep
def test_hosts_that_are_alike_download_once_and_each_kind_gets_its_own_kit(tmp_path):
    """Ubuntu 20.04 needs the standalone Python before anything else, and these pins make it take single files."""
    kinds = [("ubuntu2004", "p2.xlarge"), ("ubuntu2004", "p2.xlarge"), ("rocky9", "g5.xlarge")]
    pins = {"nvidia_driver_source": "runfile", "cuda_toolkit_source": "runfile", "cudnn_version": "8.2.4"}
    with ExitStack() as running:
        fleet = [running.enter_context(hosts.start(platform, instance=instance)) for platform, instance in kinds]
        inventory = {it.name: {**it.variables, **(pins if it is not fleet[2] else {})} for it in fleet}
        (tmp_path / "hosts.json").write_text(json.dumps({"all": {"hosts": inventory}}))
        given = ("-i", tmp_path / "hosts.json", "-e", f"cudafit_bundle={tmp_path}/b cudafit_report_dir={tmp_path}")
        status, output = hosts.Run.of(BUNDLE, *given).wait()
        assert status == 0, output
        assert [any("nvidia" in it.url for it in host.requests()) for host in fleet] == [True, False, True]
        assert len(list(tmp_path.glob("b/kits/*"))) == 2
        for host in fleet:
            running.enter_context(offline(host))
        status, output = hosts.Run.of("site.yml", *given).wait()
        assert (status, "3 verified" in output) == (0, True), output


@pytest.mark.sweep
def test_a_bundle_from_a_host_in_service_holds_its_patch_and_its_way_back(unpatched, unpatched_disk, tmp_path):
    assert f"driver {AFTER}, CUDA 12.2.0" in command(unpatched, "bundle", tmp_path, "--driver", f">={AFTER}")
    with offline(unpatched):
        command(unpatched, "up", "--yes", "--bundle", tmp_path, "--update", "all")
        assert reported(unpatched) == (AFTER, "12.2.0", "8.9.7.29")
    with hosts.start(unpatched_disk) as host, offline(host):
        spoil(host)
        fails(host, "rolled-back", cudafit_bundle=str(tmp_path), **BULLETIN)
        assert loaded(host) == BEFORE
    with hosts.start("ubuntu2204") as fresh, offline(fresh):
        verified(fresh, cudafit_bundle=str(tmp_path))
        assert reported(fresh) == (AFTER, "12.2.0", "8.9.7.29")


@pytest.mark.sweep
def test_a_projects_python_and_packages_come_with_the_bundle(tmp_path):
    project, served = tmp_path / "my model", tmp_path / "served"
    project.mkdir()
    lines = ("--extra-index-url https://mirror.test/files.test/simple/", "tool==1.0", "cupy-cuda12x==13.6.0", "numpy")
    (project / "requirements.txt").write_text("\n".join(lines))
    (project / ".python-version").write_text("3.11\n")
    publish(served / "files.test/simple", "tool", "1.0")
    with hosts.start("ubuntu2204") as twin:
        twin.serve(served)
        uv.offer_python(twin)
        before = files(twin, *WATCHED), twin.run(_HOME).output
        given = ("--project", project, "-e", f"cudafit_pip_index={hosts.PRIVATE_MIRROR}/wheels.test/simple/")
        assert "the packages of requirements.txt" in command(twin, "bundle", tmp_path / "b", *given)
        assert (files(twin, *WATCHED), twin.run(_HOME).output) == before

    bundle = {"cudafit_bundle": str(tmp_path / "b"), "cudafit_project": str(project)}
    with hosts.start("ubuntu2204") as host, offline(host):
        uv.offer_python(host)
        before, other = packages(host), shutil.copytree(project, tmp_path / "other")
        (other / "requirements.txt").write_text("tool==2.0\n")
        unfit = {**bundle, "cudafit_project": str(other)}
        assert "lacks the packages" in fails(host, "bundle-incomplete", **unfit)
        assert packages(host) == before
        # The second time, the project is all that the host lacks.
        for _ in range(2):
            assert "1 verified" in command(host, "up", "--yes", "--bundle", tmp_path / "b", "--project", project)
            ran = host.run("cd ~/my*; . .venv/bin/activate; tool; python -V; rm -r .venv", user=host.user).output
            assert ran.startswith(f"1.0 /home/{host.user}/my model/.venv\nPython 3.11")
        passes(host, playbook="playbooks/plan.yml", **bundle)
        assert "lacks the packages" in fails(host, "bundle-incomplete", playbook="playbooks/plan.yml", **unfit)
        assert host.run("ls -A /var/cache/cudafit").output == ""
