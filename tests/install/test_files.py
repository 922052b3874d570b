import io
import json
import tarfile

import pytest
from cudafit.base.findings import CudafitError
from cudafit.install import cudnn_archive, files, state, toolkit_runfile
from cudafit.install.driver_setup import reboot_obstacle
from cudafit.install.step import Step


@pytest.fixture(autouse=True)
def private_state(tmp_path, monkeypatch):
    monkeypatch.setattr(state, "PATH", tmp_path / "state/state.json")
    monkeypatch.setattr(files, "BACKUPS", tmp_path / "state/backups")


def test_a_foreign_file_comes_back_after_any_number_of_rewrites(tmp_path):
    theirs, ours = tmp_path / "theirs.conf", tmp_path / "new/ours.conf"
    theirs.write_text("mine\n")
    theirs.chmod(0o640)
    for text in ("one\n", "two\n"):
        assert files.provide(Step({}), "g", [{"path": str(p), "content": text} for p in (theirs, ours)]) == [
            theirs,
            ours,
        ]
    assert files.provide(Step({}), "g", [{"path": str(theirs), "content": "two\n"}]) == [ours]
    files.release(Step({}), "g")
    assert (theirs.read_text(), theirs.stat().st_mode & 0o777, ours.exists()) == ("mine\n", 0o640, False)


def test_check_mode_shows_the_change_and_writes_nothing(tmp_path):
    step = Step({}, check_mode=True)
    files.write(step, "g", tmp_path / "a", "text\n")
    files.write(step, "g", tmp_path / "b", "password\n", 0o600)
    assert [change["after"] for change in step.diff] == ["text\n", "(9 bytes, not shown)\n"]
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(("text", "said"), [("{", "is damaged"), (json.dumps({"format": 2}), "newer cudafit")])
def test_a_record_that_cannot_be_read_is_not_overwritten(text, said):
    state.replace_file(state.PATH, text.encode())
    with pytest.raises(CudafitError, match=said):
        state.remember(Step({}), "trees", "toolkit", ["/x"])
    assert state.PATH.read_text() == text


def test_a_swap_that_was_cut_off_gives_the_old_tree_back(tmp_path):
    tree = tmp_path / "cuda-12.2"
    tree.mkdir()
    (tree / "old").touch()
    toolkit_runfile.set_aside(Step({}), tree)
    tree.mkdir()
    (tree / "half").touch()
    toolkit_runfile.roll_back(tree)
    assert [str(path.relative_to(tmp_path)) for path in sorted(tmp_path.rglob("*"))] == ["cuda-12.2", "cuda-12.2/old"]


def test_a_replaced_tree_of_the_users_is_kept(tmp_path):
    tree, step = tmp_path / "cuda-12.2", Step({})
    tree.mkdir()
    (tree / "thesis.cu").write_text("work")
    toolkit_runfile.set_aside(step, tree)
    toolkit_runfile.settle(step, tree)
    assert (tmp_path / ".cuda-12.2.before-cudafit-0/thesis.cu").read_text() == "work"
    assert ".cuda-12.2.before-cudafit-0" in step.notes[0]


def test_an_archive_unpacks_only_inside_its_folder(tmp_path):
    with tarfile.open(tmp_path / "cudnn.tar.xz", "w:xz") as archive:
        for name in ("c/lib/libcudnn.so.9.1.0", "c/lib/libcudnn_static.a", "../../include/cudnn.h", "c/LICENSE"):
            archive.addfile(tarfile.TarInfo(name), io.BytesIO())
        link = tarfile.TarInfo("c/lib/libcudnn.so.9")
        link.type, link.linkname = tarfile.SYMTYPE, "/elsewhere/libcudnn.so.9.1.0"
        archive.addfile(link)
    target = tmp_path / "a/b"
    cudnn_archive.unpack(Step({}), tmp_path / "cudnn.tar.xz", target)
    found = {str(path.resolve().relative_to(target)) for path in tmp_path.rglob("*cudnn.[hs]*")}
    assert found == {"include/cudnn.h", "lib/libcudnn.so.9.1.0"}
    assert not list(target.rglob("*.a"))


def test_the_controller_and_a_busy_host_are_never_rebooted():
    assert "Ansible itself" in reboot_obstacle([], "abc\n", "abc")
    assert "train.py (7)" in reboot_obstacle(["train.py (7)"], "abc\n", "other")
    assert reboot_obstacle([], "abc\n", "other") == ""
