"""One entry in the table of frameworks is enough for the probe, the doctor and the planner."""

import json

import pytest
from cudafit.base.version import Version
from cudafit.workloads.build import Build
from cudafit.workloads.framework import Framework
from cudafit.workloads.frameworks import FRAMEWORKS

from ..probe.tree import T4, Tree
from ..rules import hosts as h
from .asking import plan

SITE = "/usr/lib/python3.10/site-packages"
ENTRY = Framework(
    lambda request: [Build("abacus==1.0", Version("1.0"), cuda=Version("11.4"), cudnn=Version("8.2"))],
    oldest=Version("1.0"),
    newest=Version("1.0"),
    packages=("abacus-gpu",),
    related="abacus-tools",
)


@pytest.fixture
def added(monkeypatch):
    monkeypatch.setitem(FRAMEWORKS, "abacus", ENTRY)


@pytest.fixture
def host(tmp_path):
    tree = Tree(tmp_path)
    tree.add_gpu(T4)
    tree.add_driver()
    tree.add_toolkit("12.2.2")
    tree.pip(SITE, "abacus_gpu-1.0", "abacus_tools-3.1", "abacus_gpu_payroll-2.0")
    return tree


def test_a_package_that_no_entry_names_stays_out_of_the_snapshot(host):
    assert "abacus" not in json.dumps(host.snapshot())


def test_the_probe_reports_its_packages_and_no_others(added, host):
    (environment,) = host.snapshot()["python_environments"]
    assert environment["packages"] == {"abacus-gpu": "1.0", "abacus-tools": "3.1"}


def test_the_doctor_judges_it(added, host):
    findings = host.findings()
    assert [finding.code for finding in findings] == ["workload-cuda", "workload-cudnn"]
    assert "abacus-gpu 1.0 in /usr needs CUDA 11.4" in findings[0].message


@pytest.mark.parametrize("name", ["abacus", "abacus-gpu==1.0"])
def test_the_planner_fits_the_stack_to_it(added, name):
    made = plan(h.fresh("jammy", h.T4), workloads=[name])
    assert [Version(made[layer]["version"]).major for layer in ("toolkit", "cudnn")] == [11, 8]
