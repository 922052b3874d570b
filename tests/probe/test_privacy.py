import json

from cudafit.model.snapshot import read_snapshot
from cudafit.probe.privacy import anonymous
from cudafit.rules.pairing import check

from .tree import HOME


def test_a_saved_snapshot_names_nobody_and_gives_the_same_findings(healthy):
    site = "lib/python3.11/site-packages"
    places = [f"{HOME}/env", "/home/CORP.tomasz/env", "/mnt/c/Users/Mirela K/env", "/data/lab-gpu7/mirela-envs/a"]
    for place in places:
        healthy.pip(f"{place}/{site}", "cupy_cuda11x-13.6.0")
    healthy.add_toolkit("12.1.1", "12.1.105", active=False)
    healthy.export("CUDA_HOME=/usr/local/cuda-12.1 HF_TOKEN=s3cret", "/etc/profile.d/mirela.sh")
    mirror = "https://deploy:s3cret@mirror.corp.example/s3cret/compute/cuda/repos/ubuntu2204/x86_64"
    healthy.write("/etc/apt/sources.list", f"deb {mirror} /\ndeb [signed-by=/k.gpg] {mirror} /\n")
    snapshot = healthy.snapshot(python_paths=places, disk_paths=[f"{HOME}/cache"])

    saved = anonymous(snapshot, home=HOME, users=["mirela"], hosts=["lab-gpu7"])

    text = json.dumps(saved).lower()
    assert [word for word in ("mirela", "tomasz", "lab-gpu7", "s3cret", "corp", "deploy", "5151") if word in text] == []
    assert "~/env" in [environment["path"] for environment in saved["python_environments"]]
    codes = [[finding.code for finding in check(read_snapshot(each))] for each in (snapshot, saved)]
    assert codes[0] == codes[1]
    assert {"workload-cuda", "toolkit-overridden", "apt-source"} == set(codes[1])


def test_names_that_are_also_ordinary_words_spoil_nothing(healthy):
    snapshot = healthy.snapshot()
    assert anonymous(snapshot, home="/", users=["ubuntu", "nvidia", "gnu"], hosts=["cuda", "12", "x86"]) == snapshot
