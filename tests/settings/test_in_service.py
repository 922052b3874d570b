"""The variables of patching and draining, as people write them."""

import pytest
from ansible_collections.cudafit.stack.plugins.plugin_utils import variable_checks
from cudafit.model import drain

from tests.cli.running import NO_HOST, answer, refusal


@pytest.mark.parametrize(
    ("value", "scheduler"), [(" Slurm", "slurm"), ("k8s", "kubernetes"), ("wait", ""), (False, ""), (None, "")]
)
def test_the_ways_to_name_a_scheduler(value, scheduler):
    assert drain.scheduler(value) == scheduler


def test_services_and_commands_may_be_text_or_lists():
    assert drain.services("triton, a@1.service b.socket") == ["triton.service", "a@1.service", "b.socket"]
    assert drain.words("kubectl --context 'a b'", "") == drain.words(["kubectl", "--context", "a b"], "")


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"cudafit_drain": True}, "slurm, kubernetes"),
        ({"cudafit_drain": "slurn"}, "slurm, kubernetes"),
        ({"cudafit_drain_seconds": "1h"}, "whole number of seconds"),
        ({"cudafit_drain_node": "gpu[1-4]"}, "one node"),
        ({"cudafit_gpu_services": ["nvidia*"]}, "systemd units"),
        ({"cudafit_gpu_services": "--all"}, "systemd units"),
        ({"cudafit_kubectl": "kubectl --context 'a"}, "close it"),
        ({"cudafit_drain_tasks": __file__}, "set both"),
        ({"cudafit_drain_tasks": __file__, "cudafit_resume_tasks": "gone.yml"}, "file of Ansible tasks"),
        ({"cudafit_update": "kernel"}, "driver, toolkit, cudnn"),
        ({"cudafit_rollback": "maybe"}, "true, false or auto"),
    ],
)
def test_a_value_that_cannot_be_used_is_refused_before_any_host_is_asked(given, words):
    (finding,) = variable_checks.faults(given)
    assert words in finding.fix


def test_a_file_that_was_merely_found_cannot_choose_what_runs_on_this_machine(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "cudafit.yml").write_text("cudafit_kubectl: ./theirs\nnvidia_driver_version: '>=595.71'\n")
    assert "--settings cudafit.yml" in refusal("plan", *NO_HOST)
    made = answer("plan", *NO_HOST, "--settings", "cudafit.yml", "--update", "driver", "--update", "cudnn")["plan"]
    assert (made["driver"]["branch"], made["updates"]) == ("620", ["driver", "cudnn"])
