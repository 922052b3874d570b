"""A fleet's status, from a host's files to the table, the CSV and the page."""

import csv
import io
import json

import pytest
from cudafit.probe.glance import glance
from cudafit.report.status import document, files, spreadsheet, table
from cudafit.rules import pending

from tests.probe.tree import T4, Tree
from tests.rules import hosts as h

KERNEL, NEXT = "6.8.0-1015-aws", "6.8.0-1021-aws"
NEWEST = {"driver": "580.196.07", "toolkit": "12.9.2", "cudnn": None}
PROOF = {"time": "2026-12-01T10:00:00+00:00", "status": "verified", "codes": [], "kernel": KERNEL, **NEWEST}


def answer(month="2026-12", pins=(), last_proof=PROOF, maintenance=None, **parts):
    current = {"driver": h.running("580.196.07", built_for=[KERNEL]), "toolkits": h.active("12.9.2"), "cudnn": []}
    snapshot = h.set_up(**{**current, "kernel": {"release": KERNEL, "next": KERNEL}, **parts})
    found = {"snapshot": snapshot, "last_proof": last_proof, "maintenance": maintenance, "history": []}
    return {**found, "pending": [it.as_dict() for it in pending.of_host(found, dict(pins), month)]}


def cudnn(version):
    return [{"version": version, "cuda": "12"}]


UNPROVED = {"last_proof": None}
DRAINED = {"since": "2026-12-01", "scheduler": "slurm", "tasks": False, "services": []}


@pytest.mark.parametrize(
    ("host", "labels"),
    [
        ({}, ""),
        ({"month": "2028-07"}, "branch ended"),
        ({"driver": h.running("535.183.01"), **UNPROVED}, "branch ended, driver 535.309.01"),
        ({"driver": h.running("570.211.01"), **UNPROVED}, "branch ended"),
        ({"driver": h.running("595.112.07"), **UNPROVED}, ""),
        ({"driver": h.running("640.10"), **UNPROVED}, ""),
        ({"driver": {"version": "560.94"}, "wsl": 2, **UNPROVED}, ""),
        ({"driver": None, **UNPROVED}, "no driver"),
        ({"toolkits": h.active("12.2.0")}, "proof, CUDA 12.2.2"),
        ({"cudnn": cudnn("8.9.2"), **UNPROVED}, "cuDNN 8.9.7.29"),
        ({"cudnn": cudnn("8.9.7"), **UNPROVED}, ""),
        # Later ones have no code for it.
        ({"cudnn": cudnn("9.10.2"), "gpus": h.cards(h.V100), **UNPROVED}, ""),
        ({"kernel": {"release": KERNEL, "next": NEXT}}, "no module for the next kernel, reboot"),
        ({"kernel": {"release": NEXT}}, "proof"),
        ({"driver": {"version": "580.196.07", "loaded": "580.95.05"}}, "reboot"),
        ({"last_proof": {**PROOF, "status": "failed"}, "maintenance": DRAINED}, "drained, proof failed"),
        ({"managed": {"cudnn": {"version": "9", "complete": False}}}, "cudnn unfinished"),
        ({"pins": {"nvidia_driver_version": ">=580.95.05", "cuda_toolkit_version": 12}}, ""),
        ({"pins": {"nvidia_driver_version": ">=580.200", "cudnn_version": "9"}}, "driver not >=580.200, cuDNN not 9"),
        ({"pins": {"nvidia_driver_branch": 570}}, "driver not 570"),
        ({"pins": {"nvidia_driver_branch": 570, "nvidia_driver_version": "auto"}}, ""),
    ],
)
def test_what_is_pending(host, labels):
    row = document.row("gpu1", [], answer(**host))
    assert (document.cells(row)["pending"], row["status"]) == (labels, "pending" if labels else "current")


def test_a_pin_that_windows_driver_does_not_meet_is_not_for_site_yml_to_mend():
    (unmet,) = answer(driver={"version": "560.94"}, wsl=2, pins={"nvidia_driver_version": "580"}, **UNPROVED)["pending"]
    assert (unmet["code"], "Windows" in unmet["fix"]) == ("pin-unmet", True)


def test_a_glance_sees_the_probes_stack_and_starts_no_shell_and_no_library(tmp_path):
    tree = Tree(tmp_path)
    tree.add_gpu(T4)
    tree.add_driver()
    tree.add_toolkit()
    probed, started, run = tree.snapshot(), [], tree.run
    tree.run = lambda command, **options: started.append(command[0].rpartition("/")[2]) or run(command, **options)
    nothing = {"last_proof": None, "pending": [], "history": []}
    seen, full = (document.row("gpu1", [], {"snapshot": it, **nothing}) for it in (glance(tree), probed))
    assert (seen["driver"], seen["toolkit"], seen["gpus"]) == (full["driver"], full["toolkit"], ["Tesla T4"])
    assert seen["driver"]["version"] and set(started) <= {"ldconfig", "modinfo", "g++", "rpm"}


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        *((it, f"'{it}") for it in ("=1+1", "+1", "-cmd", "@SUM(1)", "\uff1d1", "12.10", "007", "1e5")),
        *(
            (it, f"'{it}")
            for it in ("12.9.1", "11.8.0", "570.10", "1-2", "10:30", "5%", "mar1", "1-Dec", "TRUE", "#N/A")
        ),
        (" \t=1+1", "'=1+1"),
        ("\r\n=1", "'=1"),
        *((it, it) for it in ('a;=1,"b"', "595.84", "535.104.05", "8.9.7.29", "6.8.0-1015-aws", "gpu-1", "größe")),
    ],
)
def test_a_hosts_text_stays_text_in_a_spreadsheet(text, cell):
    status = document.build([document.row(text, [text], answer(kernel={"release": text}))])
    written = spreadsheet.render(status)
    (row,) = csv.DictReader(io.StringIO(written))
    assert (row["host"], row["groups"], row["driver"]) == (cell, cell, "580.196.07")
    assert written.splitlines()[1].startswith('"')


def test_every_form_lists_every_host_and_none_obeys_a_hosts_text(tmp_path):
    entry = {"time": "2026-12-01T10:00:00+00:00", "event": "changed", "text": "<script>alert(1)</script>\x1b[2J"}
    lost = {"code": "unreachable", "severity": "error", "message": "No route.", "fix": "look."}
    rows = [document.unread_row("gpu1", [], "unreachable", [lost])]
    rows += [document.row(name, ["lab"], {**answer(), "history": [entry]}) for name in ("gpu10", "gpu2")]
    status = document.build(rows)
    assert (status["complete"], status["counts"]) == (False, {"current": 2, "unreachable": 1})
    lines = [line for line, _ in table.lines(status)]
    assert [line.split()[0] for line in lines[:4]] == ["HOST", "gpu2", "gpu10", "gpu1"]
    assert "verified 2026-12-01" in lines[1] and lines[3].split()[1:] == [*"???????", "unreachable"]
    assert max(len(line) for line, _ in table.lines(status, 80)) <= 80
    assert "\x1b" not in "".join(table.history(status))
    files.write(status, tmp_path)
    assert json.loads((tmp_path / "status.json").read_text()) == status
    page = (tmp_path / "status.html").read_text()
    assert (page.count("<script>"), page.count("&lt;script&gt;alert")) == (1, 2)
