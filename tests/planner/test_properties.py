import json

from cudafit.base.findings import CudafitError
from cudafit.planner.plan import make_plan
from cudafit.rules.judge import judge
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ..rules import hosts as h
from .asking import as_arguments, layers, plan

seeded = settings(
    max_examples=120, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
one = st.sampled_from
GPUS = [h.K520, h.K80, h.M60, h.V100, h.T4, h.T4, h.A100, h.A10G, h.L4, h.H100, h.RTX3060, h.RTX5090]
DRIVERS = ["410.72", "470.256.02", "525.147.05", "535.183.01", "550.163.01", "580.95.05", "595.84"]
TOOLKITS = ["10.2.89", "11.2.0", "11.8.0", "12.2.2", "12.9.1", "13.0.2"]
WORKLOADS = [
    *("exla", "exla==0.3", "exla==0.7", "exla==0.9", "exla==0.13", "torchx==0.9", "evision", "cupy==13", "chainer"),
    *("torch", "torch==2.2.2", "torch==2.11.0", "tensorflow==2.10", "tensorflow[and-cuda]", "jax==0.6"),
    *("onnxruntime==1.27", {"name": "x", "cuda": "12.4", "cudnn": "8"}),
]


@st.composite
def hosts(draw):
    host = h.fresh(draw(one(list(h.SYSTEMS))), *draw(st.lists(one(GPUS), min_size=1, max_size=draw(one([1, 1, 2])))))
    if driver := draw(one([None] * 5 + DRIVERS)):
        host["driver"] = h.running(driver, flavor=draw(one(["open", "proprietary"])) if driver > "515" else None)
        host["container"] = draw(one([False, False, True]))
    if draw(one([False] * 5 + [True])):
        host = h.workstation(gpus=host["gpus"], driver={"version": draw(one(["496.13", "537.13", "561.17", "581.15"]))})
    versions = draw(st.lists(one(TOOLKITS), unique=True, max_size=2))
    host["toolkits"] = [{"version": version, "active": version == versions[0]} for version in versions]
    host["cudnn"] = draw(one([[], [], h.cudnn("8.2.4", "11"), h.cudnn("8.9.7", "12"), h.cudnn("9.14.0", "13")]))
    return {**host, "libraries": []}


def sometimes(*values):
    return one([None] * (2 * len(values)) + list(values))


wishes = st.fixed_dictionaries(
    {
        "driver": sometimes("470", "535", "550.127.08", "580", "620"),
        "flavor": sometimes("open", "proprietary"),
        "toolkit": sometimes("none", "10.2", "11", "11.2.0", "12", "12.4", "13.2"),
        "cudnn": sometimes("none", "7", "8", "9", "9.10"),
        "workloads": st.lists(one(WORKLOADS), max_size=2),
    }
)


def carried_out(host, made):
    """The host as the probe would see it once the roles have run."""
    driver, toolkit, cudnn = made["driver"], made["toolkit"], made["cudnn"]
    after = dict(host)
    if driver["action"] != "keep":
        built = [kernel["release"] for kernel in driver["kernels"]]
        after["driver"] = h.running(
            driver["version"], flavor=driver["flavor"], source=driver["source"], built_for=built
        )
    if toolkit:
        others = [one for one in host["toolkits"] if not one["version"].startswith(f"{toolkit['series']}.")]
        after["toolkits"] = [*({**one, "active": False} for one in others), *h.active(toolkit["version"])]
    if cudnn and cudnn["action"] != "keep":
        after["cudnn"] = h.cudnn(cudnn["version"], cudnn["cuda"])
    after["libraries"] = [{**one, "version": one["minimum"] or "2.18"} for one in made["libraries"]]
    return after


def answer(host, arguments):
    try:
        result = make_plan(host, arguments)
    except CudafitError as error:
        result = error.result()
        assert result["alternatives"]
        assert result["findings"][0]["severity"] == "error"
    assert all(finding["message"] and finding["fix"] for finding in result["findings"])
    return result


@seeded
@given(hosts(), wishes)
def test_a_plan_passes_its_check_and_is_then_kept_and_an_alternative_plans(host, asked):
    result = answer(host, asked)
    for alternative in result.get("alternatives", []):
        if alternative["settings"]:
            assert plan(host, **{**asked, **as_arguments(alternative["settings"])})["reasons"]
    if made := result.get("plan"):
        json.dumps(result)
        after = carried_out(host, made)
        checked = judge(after, asked)
        assert checked["verdict"] != "broken", checked["summary"]
        for again in (plan(after, **asked), plan(after, **as_arguments(made["variables"]))):
            assert layers(again) == layers(made)
            assert {*layers(again, "action"), *(one["action"] for one in again["libraries"])} <= {"keep", None}


@seeded
@given(hosts(), one(["driver", "toolkit", "cudnn"]), st.from_regex(r"[1-9][0-9]{0,2}(\.[0-9]{1,2})?", fullmatch=True))
def test_a_pin_is_obeyed_exactly_or_refused(host, layer, pin):
    if (made := answer(host, {layer: pin}).get("plan")) and made[layer]["source"] != "host":
        wanted = [int(part) for part in pin.split(".")]
        assert [int(part) for part in made[layer]["version"].split(".")][: len(wanted)] == wanted


values = st.one_of(
    st.text(max_size=30),
    st.from_regex(r"(v|cuda-|exla==|torch==|jax\[cuda|cupy-cuda)?[0-9.x+cu\]-]{1,16}", fullmatch=True),
    st.floats(),
    st.integers(),
    st.booleans(),
    st.lists(st.text(max_size=8) | st.dictionaries(one(["name", "cuda", "cudnn", "libraries"]), st.text(max_size=4))),
)
NAMES = ["driver", "toolkit", "cudnn", "workloads", "workloads", "gpu", "ignore_gpus", "flavor", "cudnn_download"]


@seeded
@given(one(NAMES), values)
def test_any_value_gives_a_plan_or_a_clear_refusal(name, value):
    result = answer(h.fresh("jammy", h.T4), {name: value})
    assert "plan" in result or "Fix: " in result["msg"]


anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | one(["", "12.2", "0", "x", "/a/compat/b", "10de:1eb8"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(one(["version", "cuda", "loaded", "libcuda", "path", "pci_id", "release", "active"]), inner)
    ),
    max_leaves=6,
)


@seeded
@given(one(["os", "wsl", "kernel", "gpus", "driver", "toolkits", "cudnn", "managed", "available", "disk"]), anything)
def test_any_snapshot_is_judged_or_refused(key, value):
    host = {**h.set_up(), key: value}
    for ask in (judge, make_plan):
        try:
            assert ask(host, {})["summary"]
        except CudafitError as error:
            assert error.findings[0].fix
