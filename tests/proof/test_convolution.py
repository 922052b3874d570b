import os

import pytest
from cudafit.proof.cudnn_check import check_cudnn

from testbed.gpu.host import K80


@pytest.mark.parametrize("version", ["7.6.5.32", "8.9.7.29", "9.1.0.70"])
def test_each_major_agrees_with_numpy(simulate, version):
    host = simulate(cudnn=version)
    result = host.run(check_cudnn, version)
    assert (result["codes"], result["gpus"][0]["version"]) == ([], version.rpartition(".")[0])
    assert result["gpus"][0]["library"].startswith(os.path.realpath(host.root / "cudnn"))


@pytest.mark.parametrize(
    ("fault", "code"),
    [
        ("cudnn-wrong 1", "wrong-result"),
        ("cudnn-nan 1", "nan-result"),
        ("cudnnCreate 4003", "gpu-memory"),
        ("cudnnCreate crash", "gpu-crash"),
        ("cudnnConvolutionForward 5000", "cudnn-error"),
    ],
)
def test_a_fault_gives_its_finding(simulate, fault, code):
    assert simulate(fault).run(check_cudnn)["codes"] == [("error", code)]


def test_a_cudnn_with_no_code_for_the_gpu(simulate):
    host = simulate(gpus=[K80], driver=("470.256.02", "11.4"), toolkit="11.4.4", cudnn="8.9.7.29")
    assert host.run(check_cudnn)["codes"] == [("error", "cudnn-gpu")]


def test_another_release_than_the_installed_one_is_noticed(simulate):
    host = simulate(cudnn="9.1.0.70")
    assert host.run(check_cudnn, "9.10.2.21")["codes"] == [("warning", "cudnn-overridden")]
    assert host.run(check_cudnn, "7")["codes"] == [("error", "library-missing")]
    assert host.run(check_cudnn, "newest")["codes"] == [("error", "bad-setting")]
