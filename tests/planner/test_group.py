from cudafit.planner.group import common_stacks, describe

from ..rules import hosts as h


def common(**hosts):
    return common_stacks(hosts, {"all": list(hosts), "one": list(hosts)[:1]})


def test_the_oldest_gpu_and_glibc_bound_the_group():
    stacks = common(a={"snapshot": h.fresh("jammy", h.V100)}, b={"gpu": "g4dn.xlarge", "os": "amzn2", "toolkit": "11"})
    settings = {"cuda_toolkit_version": "12.4.1", "cudnn_version": "9.3.0.75"}
    assert stacks == {"all": {"hosts": ["a", "b"], "settings": settings}}


def test_a_working_driver_and_a_workload_bound_the_group():
    stacks = common(a={"snapshot": h.set_up()}, b={"snapshot": h.fresh("noble", h.L4), "workloads": ["exla==0.7"]})
    assert stacks["all"]["settings"] == {"cuda_toolkit_version": "12.2.2", "cudnn_version": "8.9.7.29"}


def test_a_group_may_have_nothing_in_common():
    old, new, none = ({"snapshot": h.fresh("jammy", *gpus)} for gpus in ([h.K80], [h.RTX5090], []))
    stacks = common(a=old, b=new, c=none)
    assert stacks == {"all": {"hosts": ["a", "b"], "settings": None}}
    assert describe(stacks).startswith("No one toolkit and cuDNN fit the 2 planned hosts of all")
