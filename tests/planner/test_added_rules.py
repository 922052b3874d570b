"""A rule that is added to one of the doctor's lists binds the planner."""

import pytest
from cudafit.base.findings import Finding, Severity
from cudafit.model.snapshot import read_snapshot
from cudafit.rules import pairing

from ..rules import hosts as h
from .asking import codes, layers, plan, refusal

LAYERS = ("driver", "toolkit", "cudnn")
FRESH = h.fresh("jammy", h.A10G)
INSTALLED = h.set_up()


def versions(host):
    cudnn = host.cudnn[0].version if host.cudnn else None
    found = (host.driver.release, host.toolkit and host.toolkit.version, cudnn)
    return {layer: str(version) for layer, version in zip(LAYERS, found) if version}


def stack(host, **wishes):
    return dict(zip(LAYERS, layers(plan(host, **wishes))))


@pytest.fixture
def add_rule(monkeypatch):
    def add(name, objects_to, severity=Severity.ERROR):
        def rule(host):
            return [Finding("added", "This is ruled out.", "avoid it.", severity)] if objects_to(host) else []

        if name in LAYERS:
            monkeypatch.setitem(pairing.LAYERS, name, (*pairing.LAYERS[name], rule))
        else:
            monkeypatch.setattr(pairing, name, (*getattr(pairing, name), rule))

    return add


def having(**wanted):
    return lambda host: wanted.items() <= versions(host).items()


@pytest.mark.parametrize("name", ["MACHINE", *LAYERS, "SURROUNDINGS"])
def test_the_doctor_reads_these_lists(add_rule, name):
    add_rule(name, lambda host: True)
    assert "added" in [finding.code for finding in pairing.check(read_snapshot(INSTALLED))]


@pytest.mark.parametrize("severity", [Severity.ERROR, Severity.WARNING])
@pytest.mark.parametrize("layer", LAYERS)
@pytest.mark.parametrize("name", ["MACHINE", *LAYERS])
def test_the_usual_choice_is_avoided_whichever_list_objects_to_it(add_rule, name, layer, severity):
    usual = stack(FRESH)[layer]
    add_rule(name, having(**{layer: usual}), severity)
    assert stack(FRESH)[layer] not in (usual, None)
    assert codes(FRESH) == []


@pytest.mark.parametrize("severity", [Severity.ERROR, Severity.WARNING])
@pytest.mark.parametrize(("pinned", "free"), [(one, other) for one in LAYERS for other in LAYERS if one != other])
@pytest.mark.parametrize("name", LAYERS)
def test_a_rule_about_two_layers_moves_the_one_that_is_free(add_rule, name, pinned, free, severity):
    usual = stack(FRESH)
    pins = {layer: version for layer, version in usual.items() if layer != free}
    add_rule(name, having(**{pinned: usual[pinned], free: usual[free]}), severity)
    assert stack(FRESH, **pins)[free] not in (usual[free], None)
    assert codes(FRESH, **pins) == []


@pytest.mark.parametrize("layer", LAYERS)
def test_an_error_refuses_a_pin_and_offers_another(add_rule, layer):
    usual = stack(FRESH)[layer]
    add_rule(layer, having(**{layer: usual}))
    refused = refusal(FRESH, **{layer: usual})
    assert refused["codes"] == ["added"]
    assert all(refused["settings"])


@pytest.mark.parametrize("layer", LAYERS)
def test_a_warning_leaves_a_pin_alone_and_is_reported(add_rule, layer):
    usual = stack(FRESH)[layer]
    add_rule(layer, having(**{layer: usual}), Severity.WARNING)
    assert (stack(FRESH, **{layer: usual})[layer], codes(FRESH, **{layer: usual})) == (usual, ["added"])


@pytest.mark.parametrize(("severity", "kept"), [(Severity.ERROR, False), (Severity.WARNING, True)])
@pytest.mark.parametrize("layer", LAYERS)
def test_only_an_error_replaces_what_is_installed(add_rule, layer, severity, kept):
    add_rule(layer, having(**{layer: stack(INSTALLED)[layer]}), severity)
    assert (plan(INSTALLED)[layer]["action"] == "keep", codes(INSTALLED)) == (kept, ["added"] * kept)


@pytest.mark.parametrize("name", ["MACHINE", *LAYERS])
def test_an_error_that_nothing_escapes_refuses_the_plan(add_rule, name):
    add_rule(name, lambda host: True)
    assert refusal(FRESH)["codes"] == ["added"]


@pytest.mark.parametrize("name", ["MACHINE", *LAYERS, "SURROUNDINGS"])
def test_a_warning_that_nothing_escapes_is_reported_and_changes_no_choice(add_rule, name):
    usual = stack(FRESH)
    add_rule(name, lambda host: True, Severity.WARNING)
    assert (stack(FRESH), codes(FRESH)) == (usual, ["added"])


def test_cudnn_is_left_out_when_every_release_is_ruled_out(add_rule):
    add_rule("cudnn", lambda host: bool(host.cudnn))
    assert (plan(FRESH)["cudnn"], codes(FRESH)) == (None, ["no-cudnn"])


@pytest.mark.parametrize("layer", ["toolkit", "cudnn"])
def test_the_rules_of_a_layer_that_is_set_to_none_only_warn(add_rule, layer):
    add_rule(layer, lambda host: True)
    assert codes(INSTALLED, **{"cudnn": "none", layer: "none"}) == ["added"]


def test_a_module_rule_refuses_only_a_driver_that_cannot_be_repaired(add_rule):
    add_rule("MODULE", lambda host: host.driver.built_for is not None)
    assert plan(INSTALLED)["driver"]["action"] == "keep"
    assert refusal(INSTALLED, driver_source="host")["codes"] == ["added"]


def test_a_compat_library_that_the_reload_outdates_is_no_reason_to_replace_the_driver():
    compat = {"path": "/usr/local/cuda/compat/libcuda.so.1", "kind": "compat", "version": "535.129.03"}
    host = h.set_up(driver={"version": "535.183.01", "loaded": "535.104.05", "libcuda": compat})
    assert (plan(host)["driver"]["action"], codes(host)) == ("keep", ["libcuda-compat"])
