"""A bundle's folder, and its way to a host. tests/scenarios/test_bundle.py has the real apt and dnf."""

import hashlib
import json
from dataclasses import replace

import pytest
from ansible_collections.cudafit.stack.plugins.module_utils.cudafit.base.findings import CudafitError as PluginError
from ansible_collections.cudafit.stack.plugins.plugin_utils.bundle import Bundle
from cudafit.base.findings import CudafitError
from cudafit.base.paths import HostPath
from cudafit.base.version import Version
from cudafit.catalog.proof_wheel import proof_wheel
from cudafit.host import download, kits
from cudafit.host.changes import Host
from cudafit.install.offline import collection, coverage
from cudafit.model.kit import Kind, Kit, KitFile, KitRepository, best_for, read_kit
from cudafit.model.plan import Plan, PlannedProject
from cudafit.model.settings import parse

from tests.planner.asking import layers, plan, refusal
from tests.rules import hosts as h

FILES = {"vendor/driver.run": b"a driver", "repositories/a/pool/gcc_4%3a1~2+b1.deb": b"a compiler"}
KIND = Kind("ubuntu2204-x86_64", "6.8", "10de:1eb8", "pins")
KIT = Kit(KIND, files={name: KitFile(hashlib.sha256(data).hexdigest(), len(data)) for name, data in FILES.items()})


@pytest.fixture
def host(machine):
    return Host(machine, parse({"bundle": "/media/usb"}))


@pytest.fixture
def bundle(tmp_path):
    made = Bundle(str(tmp_path / "bundle"))
    made.add("first", _as_the_plugin_reads(KIT), lambda name, path: path.write_bytes(FILES[name]))
    return made


def _as_the_plugin_reads(kit):
    from ansible_collections.cudafit.stack.plugins.module_utils.cudafit.model.kit import read_kit

    return read_kit(kit.as_dict(), "a kit")


def bring(host, files):
    for number, data in enumerate(files.values()):
        host.machine.write(f"/home/user/{number}", data)
    kits.take(host, KIT, {name: f"/home/user/{number}" for number, name in enumerate(files)})


def test_a_host_uses_a_kit_only_once_each_file_has_arrived_unchanged(host):
    driver, compiler = FILES
    assert kits.lacking(host, KIT) == [driver, compiler]
    with pytest.raises(CudafitError, match=r"bundle-damaged: files/\w+/gcc_"):
        bring(host, {driver: FILES[driver], compiler: b"a Compiler"})
    with pytest.raises(CudafitError, match="bundle-incomplete"):
        kits.load(host)

    assert kits.lacking(host, KIT) == [compiler]
    bring(host, {driver: FILES[driver]})
    with pytest.raises(CudafitError, match="bundle-incomplete"):
        kits.load(host)
    bring(host, {compiler: FILES[compiler]})
    assert (kits.load(host), host.changes) == (KIT, [])
    assert host.data(download.fetch(host, "https://vendor.test/x.run", KIT.files[driver].sha256)) == FILES[driver]
    assert download.read(host, "https://vendor.test/keys/driver.run") == FILES[driver]
    with pytest.raises(CudafitError, match="bundle-incomplete"):
        download.read(host, "https://vendor.test/key.pub")

    host.machine.write(str(host.settings.kit / driver), "changed since")
    host.machine.write(str(host.settings.kit / "wheels/stray.whl"))
    assert (kits.lacking(host, KIT), list(kits.contents(host))) == ([driver], [compiler])
    with pytest.raises(CudafitError, match="bundle-incomplete"):
        kits.load(host)


def test_a_kit_never_goes_where_a_user_can_write(host):
    bring(host, FILES)
    host.machine.path(str(host.settings.kit)).chmod(0o777)
    for use in (lambda it: bring(it, FILES), kits.load):
        with pytest.raises(CudafitError, match="untrusted-path"):
            use(Host(host.machine, host.settings))


def test_a_file_or_a_wheel_that_the_plan_needs_is_missed_before_any_change(run):
    run.settings = parse({"bundle": "/media/usb"})
    kits.save(run.context().host, KIT)
    run.plan["cupy"] = proof_wheel(Version("12.2"))
    assert "cupy-cuda12x" in run.fails("bundle-incomplete", lambda: coverage.require(run.context(), None))
    run.take_cudnn_from_archive()
    assert "lacks cudnn.tar.xz" in run.fails("bundle-incomplete", lambda: coverage.require(run.context(), None))


def test_kits_share_their_files_and_a_missing_one_is_named(bundle):
    (kit,) = bundle.kits()
    assert bundle.add("second", kit, lambda name, path: pytest.fail(name)) == 0
    (bundle.folder / "kits/._first.json").write_bytes(b"\0\5")
    assert (len(bundle.kits()), len((bundle.folder / "SHA256SUMS").read_text().splitlines())) == (2, 2)
    bundle.require_whole(kit)
    bundle.file(kit, "vendor/driver.run").write_bytes(b"cut")
    with pytest.raises(PluginError, match=r"driver\.run has another size"):
        bundle.require_whole(kit)
    assert bundle.add("first", kit, lambda name, path: path.write_bytes(FILES[name])) == 1
    bundle.file(kit, "vendor/driver.run").unlink()
    with pytest.raises(PluginError, match=r"driver\.run is missing"):
        bundle.require_whole(kit)
    with pytest.raises(PluginError, match="changed on its way"):
        bundle.add("first", kit, lambda name, path: path.write_bytes(b"cut"))
    assert not list(bundle.folder.rglob("*driver.run*"))
    with pytest.raises(PluginError, match="which is no bundle"):
        Bundle(str(bundle.folder / "kits")).kits()


@pytest.mark.parametrize(
    "changes",
    [
        *({"files": {name: KitFile("0" * 64, 1)}} for name in ("../etc/passwd", "/etc/passwd", "a/../../b", "a\nb")),
        {"files": {"a": KitFile("../" * 8, 1)}},
        {"repositories": [KitRepository("a", "jammy\ndeb [trusted=yes] file:/tmp /")]},
        {"packages": {"gcc 1": "../gcc.deb"}},
    ],
)
def test_a_kit_cannot_name_a_place_outside_its_folder_or_add_a_source(changes):
    with pytest.raises(CudafitError, match="bundle-damaged"):
        read_kit(replace(KIT, **changes).as_dict(), "a kit")


@pytest.mark.parametrize(("text", "words"), [("{", "cannot be read"), (json.dumps({"format": 2}), "a newer cudafit")])
def test_a_kit_that_cannot_be_read_says_why(text, words):
    with pytest.raises(CudafitError, match=words):
        read_kit(text, "a kit")


def test_a_host_takes_the_newest_kit_of_those_most_like_it():
    others = [replace(KIND, **{key: "other"}) for key in ("gpus", "wishes", "kernel", "project")]
    ranked = [*(Kit(kind, "2027") for kind in others), Kit(KIND, "2025"), Kit(KIND, "2026")]
    assert [best_for(KIND, ranked[:count]) for count in range(1, 7)] == ranked
    with pytest.raises(CudafitError, match="nothing for rocky9-x86_64, only for ubuntu2204-x86_64"):
        best_for(Kind("rocky9-x86_64"), ranked)


def test_a_plan_takes_only_what_the_kit_holds():
    runfile = "NVIDIA-Linux-x86_64-550.163.01.run"
    available = {"driver": [], "toolkit": ["12.2.2"], "cudnn": [{"version": "8.9.7.29", "cuda": "12"}]}
    given = {"available": {**available, "files": [runfile]}}
    assert layers(plan(h.fresh("jammy", h.A10G), **given)) == ("550.163.01", "12.2.2", "8.9.7.29")
    assert refusal(h.fresh("jammy", h.A10G), cudnn="9", **given)["codes"][0] == "bundle-incomplete"
    assert "bundle-incomplete" not in refusal(h.fresh("jammy", h.A10G), cudnn="nine", **given)["codes"]


@pytest.mark.parametrize(
    ("manager", "wishes", "named"),
    [
        ("pip", {}, []),
        ("poetry", {}, ["The packages that poetry installs"]),
        ("uv", {"elixir": "auto"}, ["Elixir and Livebook"]),
    ],
)
def test_a_bundle_warns_of_what_it_does_not_hold(manager, wishes, named):
    project = PlannedProject(HostPath("/app"), HostPath("/app/.venv"), "ada", "install", manager, has_sources=False)
    warnings = collection._left_out(Plan(project=project), wishes)
    assert [it.message.partition(" are not")[0] for it in warnings] == named
