"""Inventories and variable files as people really save them, and plan.yml with no host."""

import pytest
import yaml

from testbed import hosts

pytestmark = pytest.mark.slow
BOM = "\ufeff"
WISHES = (
    "cudafit_gpu: g4dn.xlarge\ncudafit_os: ubuntu22.04\ncuda_toolkit_version: v12.2\ncudafit_workloads: [exla==0.9]\n"
)


@pytest.fixture
def plan(tmp_path):
    def run(option, name, text):
        (tmp_path / name).write_bytes(text.encode())
        given = f"{'@' * (option == '-e')}{tmp_path / name}"
        return hosts.Run.of("playbooks/plan.yml", option, given, "-e", f"cudafit_report_dir={tmp_path}").wait()

    return run


def test_a_variables_file_from_a_windows_editor_gives_the_same_plan(plan, tmp_path):
    saved = tmp_path / "plans/host_vars/localhost.yml"
    assert plan("-e", "clean.yml", WISHES).status == 0
    clean = saved.read_text()
    assert yaml.safe_load(clean)["cuda_toolkit_version"] == "12.2.2"
    saved.unlink()
    shouted = "".join(f"{name}:{value.upper()} \r\n" for name, value in (it.split(":") for it in WISHES.splitlines()))
    assert plan("-e", "windows.yml", BOM + shouted).status == 0
    assert saved.read_text() == clean


def test_a_name_in_other_letter_case_is_refused_with_the_right_one(plan):
    result = plan("-e", "case.yml", WISHES.replace("cuda_toolkit_version", "CUDA_Toolkit_Version"))
    assert result.status != 0
    assert "name it cuda_toolkit_version" in result.output


def test_an_inventory_with_windows_line_ends_is_read(plan):
    result = plan(
        "-i", "hosts.ini", "[gpu]\r\nhere ansible_connection=local\r\n[gpu:vars]\r\ncudafit_gpu=p2.xlarge\r\n"
    )
    assert "Tesla K80" in result.output


@pytest.mark.parametrize("text", ["[gpu]\r\nhere ansible_connection=local\r\n", "here ansible_connection=local\r\n"])
def test_an_inventory_with_a_byte_order_mark_is_refused_for_that(plan, text):
    result = plan("-i", "hosts.ini", BOM + text)
    assert result.status != 0
    assert "byte-order mark" in result.output
