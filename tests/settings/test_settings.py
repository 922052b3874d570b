from pathlib import Path

import pytest
import yaml
from cudafit.base.findings import CudafitError
from cudafit.model import variable_names
from cudafit.model.settings import parse, secrets

KNOWN = {
    name
    for path in Path(__file__).parents[2].glob("roles/*/meta/argument_specs.yml")
    for entry in yaml.safe_load(path.read_text())["argument_specs"].values()
    for name in entry["options"]
}


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("cuda_version", "cuda_toolkit_version"),
        ("cudnn_verison", "cudnn_version"),
        ("CUDNN_Version", "cudnn_version"),
        ("\ufeffcuda_toolkit_version", "cuda_toolkit_version"),
        ("nvidia_driver_flavour", "nvidia_driver_flavor"),
        ("cudafit_workload", "cudafit_workloads"),
        ("nvidia_driver_ubuntu_branch", "nvidia_driver_version"),
        ("nvidia_driver_ubuntu_install_from_cuda_repo", "nvidia_driver_source"),
    ],
)
def test_a_near_miss_names_the_variable_that_was_meant(typed, meant):
    (finding,) = variable_names.mistakes([typed], KNOWN)
    assert meant in finding.fix


def test_other_peoples_variables_pass():
    theirs = ["cuda_home", "cuda_visible_devices", "cudnn_path", "python_version", "nvidia_docker_version", "proxy_env"]
    kept = [f"nvidia_driver_{name}" for name in ("branch", "skip_reboot", "module_params", "add_repos")]
    assert list(variable_names.mistakes([*theirs, *kept, "nvidia_driver_persistence_mode_on", *KNOWN], KNOWN)) == []


def test_the_mirror_loses_its_login_and_takes_the_vendors_host():
    given = {"mirror": " HTTPS://me:p%40ss@mirror.test/base/ "}
    settings = parse(given)
    assert settings.mirrored("https://vendor.test/a/b.run") == "https://mirror.test/base/vendor.test/a/b.run"
    assert settings.mirror_login == ("me", "p@ss")
    assert set(secrets(given)) == {"p%40ss", "p@ss"}


def test_digests_and_fingerprints_are_taken_as_people_paste_them():
    spaced = "EB69 3B30 35CD 5710 E231  E123 A4B4 6996 3BF8 63CC"
    settings = parse({"signing_keys": {"a": spaced}, "checksums": {"b": "SHA256:" + "AB" * 32}})
    assert settings.signing_keys == {"a": "eb693b3035cd5710e231e123a4b469963bf863cc"}
    assert settings.checksums == {"b": "ab" * 32}


@pytest.mark.parametrize(
    "given",
    [
        {"mirror": "mirror.test"},
        {"mirror": "https://mirror.test/ /\ndeb [trusted=yes] http://other.test"},
        {"mirror": "https://me:hunter2%0Agpgcheck=0@mirror.test"},
        {"pip_index": "--no-deps"},
        {"proxy": {"a; b": "hunter2"}},
        {"cache_dir": "cache"},
        {"cache_dir": "/tmp/$(id)"},
        {"signing_keys": {"ubuntu2204": "3BF863CC"}},
        {"checksums": ["a"]},
        {"wait_seconds": "soon"},
    ],
    ids=str,
)
def test_a_bad_value_is_refused_by_name_without_showing_it(given):
    with pytest.raises(CudafitError) as caught:
        parse(given)
    assert f"cudafit_{next(iter(given))}" in str(caught.value)
    assert "hunter2" not in str(caught.value)
