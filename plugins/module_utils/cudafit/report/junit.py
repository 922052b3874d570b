"""The report as JUnit XML, with a test case for each host."""

from __future__ import annotations

from xml.etree import ElementTree

from .document import framework_lines, gpu_names
from .record import Data

_ELEMENTS = {
    "failed": "failure",
    "reboot-required": "failure",
    "rolled-back": "failure",
    "unreachable": "error",
    "not-reached": "error",
    "unfinished": "error",
    "unverified": "skipped",
}


def render(report: Data) -> str:
    outcomes = [_ELEMENTS.get(host["status"]) for host in report["hosts"]]
    counts = {
        "tests": str(len(outcomes)),
        "failures": str(outcomes.count("failure")),
        "errors": str(outcomes.count("error")),
        "skipped": str(outcomes.count("skipped")),
    }
    root = ElementTree.Element("testsuites", counts)
    suite = ElementTree.SubElement(root, "testsuite", counts, name="cudafit", timestamp=report["finished"][:19])
    for host, outcome in zip(report["hosts"], outcomes):
        classname = "cudafit.simulated" if host["simulated"] else "cudafit"
        case = ElementTree.SubElement(suite, "testcase", name=host["name"], classname=classname)
        findings = [*host["findings"], *host["flags"]]
        text = "\n".join(f"[{it['severity']}] {it['code']}: {it['message']}\nFix: {it['fix']}" for it in findings)
        if outcome == "skipped":
            reasons = (it["message"] for it in findings if it["code"] == "unfinished")
            ElementTree.SubElement(case, outcome, message=next(reasons, "An image build has no GPU to prove."))
        elif outcome:
            cause = findings[0] if findings else {"code": host["status"], "message": host["status"]}
            ElementTree.SubElement(case, outcome, type=cause["code"], message=cause["message"]).text = text
        summary = [f"{host['status']}: {gpu_names(host)}", *framework_lines(host), text]
        ElementTree.SubElement(case, "system-out").text = "\n".join(summary)
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="unicode", xml_declaration=False) + "\n"
