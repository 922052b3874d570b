"""The gate that every command and write passes."""

import io
import json

import pytest
from cudafit.base.findings import CudafitError
from cudafit.base.paths import RECORD, HostPath
from cudafit.host import locks, owned, records
from cudafit.host.changes import Host
from cudafit.host.owned import WantedFile
from cudafit.model.settings import Settings

OLD, NEW, EMPTY = HostPath("/etc/old"), HostPath("/etc/new/file"), HostPath("/etc/empty")
WRITES = {
    "write": lambda host: host.write(NEW, "text\n"),
    "write_stream": lambda host: host.write_stream(NEW, io.BytesIO(b"text\n")),
    "link": lambda host: host.link(NEW, OLD),
    "copy": lambda host: host.copy(OLD, NEW),
    "move": lambda host: host.move(OLD, HostPath("/etc/moved")),
    "make_folder": lambda host: host.make_folder(NEW),
    "set_time": lambda host: host.set_time(OLD, 1),
    "remove": lambda host: host.remove(OLD),
    "remove_if_empty": lambda host: host.remove_if_empty(EMPTY),
    "run": lambda host: host.run(["ldconfig"]),
}


def listing(machine):
    return {path: path.lstat().st_mtime_ns for path in machine.root.rglob("*")}


def test_every_method_that_writes_is_tested_here():
    others = {"admit", "announce", "apart", "ask", "change", "check_cache", "progress", "result", "scratch", "stage"}
    assert {name for name in vars(Host) if not name.startswith("_")} - others == set(WRITES)


@pytest.mark.parametrize("check_mode", [True, False])
@pytest.mark.parametrize("name", WRITES)
def test_each_write_is_in_the_diff_and_check_mode_leaves_it_undone(machine, name, check_mode):
    machine.write(str(OLD), "old\n")
    machine.path(str(EMPTY)).mkdir()
    host, before = Host(machine, check_mode=check_mode), listing(machine)
    WRITES[name](host)
    assert (len(host.changes), listing(machine) == before) == (1, check_mode)


def test_a_host_apart_keeps_check_mode_and_has_changes_of_its_own(machine):
    host = Host(machine, check_mode=True)
    (other := host.apart()).write(NEW, "text\n")
    assert (len(other.changes), host.changes, host.exists(NEW)) == (1, [], False)


def test_check_mode_stages_nothing_and_keeps_no_record(machine):
    host, before = Host(machine, check_mode=True), machine.state()
    host.stage(["ldconfig"])
    records.add_trees(host, "toolkit", [NEW])
    assert (machine.commands, machine.state(), host.changes) == ([], before, [])


def test_a_private_file_is_in_no_diff(machine):
    host = Host(machine)
    host.write(NEW, "password\n", 0o600)
    host.write(NEW, "public\n")
    assert [change[1:] for change in host.changes] == [("", "(9 bytes, not shown)\n"), ("(not shown)\n", "public\n")]


def test_a_command_that_fails_or_is_missing_is_a_finding(machine):
    with pytest.raises(CudafitError, match=r"(?s)`nvcc 'a b'` exited 127.*No such file"):
        Host(machine).run(["nvcc", "a b"])


def test_a_foreign_file_comes_back_after_any_number_of_rewrites(machine):
    machine.write(str(OLD), b"caf\xe9\n")
    machine.path(str(OLD)).chmod(0o640)
    before = machine.state()
    for text in ("one\n", "two\n"):
        assert owned.provide(Host(machine), "g", [WantedFile(OLD, text), WantedFile(NEW, text)]) == [OLD, NEW]
    assert owned.provide(Host(machine), "g", [WantedFile(OLD, "two\n")]) == [NEW]
    owned.release(Host(machine), "g")
    assert machine.state("/var/lib/cudafit") == before


def test_a_folder_that_took_the_place_of_our_link_is_not_removed(machine):
    owned.link(Host(machine), "g", NEW, OLD)
    machine.remove(str(NEW))
    machine.write(f"{NEW}/thesis.cu", "work")
    owned.release(Host(machine), "g")
    assert machine.text(f"{NEW}/thesis.cu") == "work"


@pytest.mark.parametrize(
    ("text", "said"),
    [("{", "is damaged"), ('{"format": 1, "layers": []}', "is damaged"), (json.dumps({"format": 2}), "newer cudafit")],
)
def test_a_record_that_cannot_be_read_is_not_overwritten(machine, text, said):
    machine.write(str(RECORD), text)
    with pytest.raises(CudafitError, match=said):
        records.add_trees(Host(machine), "toolkit", [NEW])
    assert machine.text(str(RECORD)) == text


def test_of_two_runs_the_later_wins_and_a_held_lock_is_waited_for(machine):
    earlier, later = (Host(machine, Settings(claim=locks.claim(Host(machine)), wait_seconds=0)) for _ in range(2))
    with pytest.raises(CudafitError, match="Another cudafit run started"), locks.hold_host(earlier):
        pass
    with locks.hold_host(later), pytest.raises(CudafitError, match="Waited 0 s"), locks.hold_host(later):
        pass
