"""The oldest driver that runs a toolkit, at the boundary.

The figures are NVIDIA's, from its pages on minor version compatibility and the toolkits' release notes. They are
written out, so that a slip in the catalog fails here too. Each driver "below" is its floor less one in the last place.
"""

import pytest
from cudafit.model.snapshot import read_snapshot
from cudafit.rules.pairing import check
from cudafit.workloads.declared import read_workload

from ..planner.asking import plan, refusal
from . import hosts as h

LINUX, WINDOWS = 0, 2
floors = pytest.mark.parametrize(
    ("system", "toolkit", "floor", "below"),
    [
        (LINUX, "11.8", "450.80.02", "450.80.01"),
        (LINUX, "12.6", "525.60.13", "525.60.12"),
        (LINUX, "13.1", "580.65.06", "580.65.05"),
        (WINDOWS, "12.0", "527.41", "527.40"),
        (WINDOWS, "12.6", "527.41", "527.40"),
        (WINDOWS, "13.0", "580", "579.99"),
        (WINDOWS, "13.1", "580", "579.99"),
    ],
)


def host(system, driver, **more):
    if system == WINDOWS:
        return h.workstation(driver={"version": driver, "source": "host"}, **more)
    return h.fresh("focal", h.T4, driver=h.running(driver), **more)


def codes(snapshot, *workloads):
    return [finding.code for finding in check(read_snapshot(snapshot), [read_workload(one) for one in workloads])]


@floors
def test_the_doctor_accepts_a_toolkit_from_the_floor_on(system, toolkit, floor, below):
    assert set(codes(host(system, floor, toolkits=h.active(toolkit)))) <= {"ptx-jit"}
    assert codes(host(system, below, toolkits=h.active(toolkit))) == ["driver-too-old"]


@floors
def test_the_doctor_accepts_a_workload_with_its_own_cuda_from_the_floor_on(system, toolkit, floor, below):
    workload = {"name": "model", "cuda": toolkit, "own_cuda": True}
    assert codes(host(system, floor), workload) == []
    assert codes(host(system, below), workload) == ["driver-too-old"]


@floors
def test_the_planner_accepts_a_toolkit_from_the_floor_on(system, toolkit, floor, below):
    wishes = {"toolkit": toolkit, "driver_source": "host"}
    assert plan(host(system, floor), **wishes)["toolkit"]["version"].startswith(toolkit)
    assert refusal(host(system, below), **wishes)["codes"][0] == "driver-too-old"


@pytest.mark.parametrize(("driver", "action"), [("525.60.13", "keep"), ("525.60.12", "replace")])
def test_the_planner_replaces_only_a_driver_below_the_floor(driver, action):
    assert plan(host(LINUX, driver), toolkit="12.6")["driver"]["action"] == action


@pytest.mark.parametrize(
    ("system", "driver", "toolkit", "expected"),
    [
        # CUDA 11.0 runs on its own driver, which is older than the floor for the rest of 11.
        (LINUX, "450.51.06", "11.0.3", []),
        (LINUX, "450.51.06", "11.1.0", ["driver-too-old"]),
        # Before 11, each series needs the branch that it came with.
        (LINUX, "440.33", "10.2.89", []),
        (LINUX, "435.21", "10.2.89", ["driver-too-old"]),
        # From a toolkit's own driver on, its PTX loads too.
        (LINUX, "535.54.03", "12.2.0", []),
        (LINUX, "530.41.03", "12.2.0", ["ptx-jit"]),
        (WINDOWS, "536.25", "12.2.0", []),
        (WINDOWS, "536.24", "12.2.0", ["ptx-jit"]),
    ],
)
def test_the_driver_that_a_toolkit_came_with_serves_it_in_full(system, driver, toolkit, expected):
    assert codes(host(system, driver, toolkits=h.active(toolkit))) == expected


def test_a_workload_of_cuda_11_0_runs_on_that_toolkit_s_own_driver():
    assert codes(host(LINUX, "450.51.06"), {"name": "model", "cuda": "11.0", "own_cuda": True}) == []


def test_auto_takes_the_series_that_the_driver_serves_in_full():
    assert plan(host(LINUX, "535.54.03"))["toolkit"]["version"].startswith("12.2.")


@pytest.mark.parametrize(
    ("driver", "toolkit", "needed"), [("435.21", "10.2.89", "440"), ("520.61.05", "12.6", "525.60.13")]
)
def test_the_finding_names_the_oldest_driver_that_would_do(driver, toolkit, needed):
    (finding,) = check(read_snapshot(host(LINUX, driver, toolkits=h.active(toolkit))))
    assert f"needs driver {needed}," in finding.message
