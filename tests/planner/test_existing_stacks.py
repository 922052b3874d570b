import pytest

from ..rules import hosts as h
from .asking import codes, layers, plan, refusal

KEPT = ("keep",) * 3
SECURE = {"release": "6.8.0-1015-aws", "secure_boot": True}


@pytest.mark.parametrize(
    "fault",
    [
        {},
        {"driver": h.idle("535.183.01", built_for=[])},
        {"driver": {"version": "535.183.01", "loaded": "535.104.05"}},
        {"driver": h.running("535.183.01", source="runfile")},
        {"gpus": h.cards(h.A10G, bound_to="nouveau"), "driver": h.idle("535.183.01")},
        {"toolkits": h.active("12.2.2", on_loader_path=False)},
        {"toolkits": h.active("12.6.3")},
        {"toolkits": [{"version": "12.2.2", "active": False}]},
        {"apt": {"problems": [{"kind": "retired-key"}]}},
    ],
)
def test_what_fits_is_kept_and_repaired_in_place(fault):
    made = plan(h.set_up(**fault))
    assert (layers(made, "action"), made["provisional"], made["download_bytes"]) == (KEPT, False, 0)


@pytest.mark.parametrize(
    ("wishes", "actions"),
    [
        ({"driver": "535", "toolkit": "12", "cudnn": "8.9"}, "keep keep keep"),
        ({"driver": "580"}, "replace keep keep"),
        ({"driver": "535.104.05"}, "replace keep keep"),
        ({"flavor": "open"}, "replace keep keep"),
        ({"driver_source": "nvidia"}, "replace keep keep"),
        ({"driver": "470"}, "replace install replace"),
        ({"toolkit": "12.2.0"}, "keep replace keep"),
        ({"toolkit": "12.1"}, "keep install keep"),
        ({"toolkit": "11.8"}, "keep install replace"),
        ({"toolkit": "13.0"}, "replace install replace"),
        ({"cudnn": "9"}, "keep keep replace"),
    ],
)
def test_a_changed_pin_moves_only_what_it_must(wishes, actions):
    made = plan(h.set_up(), **wishes)
    assert layers(made, "action") == tuple(actions.split())
    assert made["reboot_likely"] == actions.startswith("replace")


def test_a_stack_that_does_not_fit_the_gpu_is_replaced():
    assert layers(plan(h.set_up(device=h.K80))) == ("470.256.02", "11.4.4", "8.7.0.84")


def test_an_inactive_toolkit_that_fits_the_pin_is_kept():
    host = h.set_up(toolkits=[*h.active("12.2.2"), {"version": "12.1.1", "path": "/opt/cuda-12.1", "active": False}])
    toolkit = plan(host, toolkit="12.1")["toolkit"]
    assert (toolkit["action"], toolkit["path"]) == ("keep", "/opt/cuda-12.1")


def test_our_toolkit_stays_the_choice_when_the_link_was_moved():
    toolkits = [*h.active("12.2.2"), {"version": "12.1", "active": False}]
    toolkit = plan(h.set_up(toolkits=toolkits, managed={"toolkit": {"version": "12.1.1", "complete": True}}))["toolkit"]
    assert (toolkit["version"], toolkit["action"]) == ("12.1.1", "keep")


@pytest.mark.parametrize(
    "fault",
    [
        {"toolkits": h.active("12.1.0", libraries=["libcudart.so.12.2.140"])},
        {"toolkits": h.active("12.1.0", nvcc=False)},
        {"toolkits": h.active("12.1.0"), "managed": {"toolkit": {"version": "12.1.0", "complete": False}}},
        {"toolkits": h.active("12.1.0"), "managed": {"toolkit": {"version": "12.1.0", "components": "runtime"}}},
    ],
)
def test_a_damaged_toolkit_is_installed_again_at_its_release(fault):
    toolkit = plan(h.set_up(**fault))["toolkit"]
    assert (toolkit["version"], toolkit["action"]) == ("12.1.0", "replace")


def test_an_unknown_patch_level_does_not_pass_for_an_exact_pin():
    assert plan(h.set_up(toolkits=h.active("12.2")), toolkit="12.2.0")["toolkit"]["action"] == "replace"


def test_a_cut_off_run_is_finished_at_its_versions():
    managed = {
        "driver": {"version": "535.183.01", "complete": False},
        "cudnn": {"version": "8.9.7.29", "complete": False},
    }
    made = plan(h.set_up(managed=managed))
    assert (layers(made), layers(made, "action")) == (
        ("535.183.01", "12.2.2", "8.9.7.29"),
        ("replace", "keep", "replace"),
    )


def test_colab_changes_cudnn_alone():
    made = plan(h.colab(), workloads=["exla==0.9", "torchx==0.9.2+cu121", "evision==0.2.10"])
    assert (layers(made, "action"), made["cudnn"]["version"][:2]) == (("keep", "keep", "replace"), "9.")
    assert (made["cupy"]["package"], made["driver"]["source"], made["libraries"]) == ("cupy-cuda12x", "host", [])
    assert made["env"] == {
        "XLA_TARGET": "cuda12",
        "EXLA_TARGET": "cuda",
        "LIBTORCH_TARGET": "cu121",
        "LIBTORCH_VERSION": "2.4.0",
        "EVISION_ENABLE_CUDA": "true",
        "EVISION_ENABLE_CONTRIB": "true",
        "EVISION_CUDA_VERSION": "12",
        "EVISION_CUDNN_VERSION": "9",
    }


def test_a_framework_that_the_change_breaks_is_a_warning():
    assert codes(h.colab(python_environments=h.packages(tensorflow="2.15.0")), cudnn="9") == ["workload-cudnn"]


def test_a_linux_driver_in_wsl_does_not_stop_the_plan_and_takes_ubuntus_toolkit_with_it():
    driver = {"version": "536.25", "cuda": "11.6", "libcuda": {"path": "/lib/libcuda.so.1", "version": "510.108.03"}}
    host = h.workstation(driver=driver, toolkits=h.active("11.5.1", source="distribution", path="/usr"))
    assert (plan(host)["toolkit"]["source"], codes(host, toolkit="12.2")) == ("nvidia", [])


def test_secure_boot_takes_ubuntus_signed_modules_or_the_users_key():
    ubuntu, debian = h.fresh("jammy", h.T4, kernel=SECURE), h.fresh("bookworm", h.T4, kernel=SECURE)
    driver = plan(ubuntu)["driver"]
    assert (driver["source"], driver["signed"]) == ("distribution", True)
    assert not plan(debian, signing_key=True)["driver"]["signed"]
    assert refusal(debian)["codes"] == ["secure-boot"]
    assert refusal(ubuntu, driver_source="nvidia")["settings"] == [{"nvidia_driver_source": "auto"}]


def test_secure_boot_keeps_a_driver_that_loads_and_replaces_one_that_it_rejects():
    working = plan(h.set_up(kernel=SECURE))["driver"]
    assert (working["action"], working["signed"]) == ("keep", False)
    rejected = plan(h.set_up(kernel=SECURE, driver=h.idle("535.183.01", trusted_signature=False)))["driver"]
    assert (rejected["action"], rejected["signed"]) == ("replace", True)


def test_a_fractional_gpu_keeps_its_grid_driver():
    host = h.fresh("jammy", h.L4, ec2={"type": "g6f.large"})
    assert "GRID" in refusal(host)["msg"]
    assert plan({**host, "driver": h.running("570.172.08", grid=True)})["driver"]["source"] == "host"


def test_nouveau_makes_a_reboot_likely_and_is_no_warning_that_will_remain():
    host = h.set_up(gpus=h.cards(h.A10G, bound_to="nouveau"), driver=h.idle("535.183.01"))
    assert (codes(host), plan(host)["reboot_likely"]) == ([], True)
