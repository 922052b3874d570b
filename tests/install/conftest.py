import hashlib
import io
import tarfile
from dataclasses import replace

import pytest
from cudafit.base.findings import CudafitError
from cudafit.host import records
from cudafit.host.changes import Host
from cudafit.install import cache, look_ahead, uninstall
from cudafit.install.context import InstallContext, Options
from cudafit.install.layers import LAYERS, REMOVABLE
from cudafit.model.plan import read_plan
from cudafit.model.settings import parse

from tests.install.fake_machine import TOOLKIT
from tests.rooted import KERNEL


def public_key(body):
    """One packet of RFC 4880, and its fingerprint."""
    packet = b"\x99" + len(body).to_bytes(2, "big") + body
    return packet, hashlib.sha1(packet).hexdigest()


class Run:
    """What site.yml does between the plan and the proof, on the fake machine."""

    def __init__(self, machine, mirror):
        self.machine, self.mirror, self.options = machine, mirror, Options()
        mirror.files["3bf863cc.pub"], fingerprint = public_key(b"\x04the repository's key")
        self.settings = parse({"mirror": mirror.url, "signing_keys": {"ubuntu2204": fingerprint}})
        self.plan = {
            "platform": {"id": "ubuntu2204", "manager": "apt", "repository": "ubuntu2204", "arch": "x86_64"},
            "driver": {"version": "535.183.01", "source": "distribution", "flavor": "proprietary"},
            "toolkit": {"version": "12.2.2", "source": "nvidia", "series": "12.2", "components": "compiler"},
            "cudnn": {"version": "9.1.0.70", "source": "nvidia", "cuda": "12"},
        }
        self.plan["driver"]["kernels"] = [{"release": KERNEL}]
        self.plan["toolkit"].update(path=TOOLKIT, host_compiler="g++")
        self.set_actions("install")

    def set_actions(self, action):
        for name in ("driver", "toolkit", "cudnn"):
            self.plan[name]["action"] = action

    def take_from_file(self, layer, name, data, **changes):
        self.mirror.files[name] = data
        download = {"url": f"https://vendor.test/{name}", "sha256": hashlib.sha256(data).hexdigest(), "file": name}
        self.plan[layer].update(download=download, **changes)

    def take_cudnn_from_archive(self, *members):
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w:xz") as archive:
            for member in members or map(tarfile.TarInfo, ("c/lib/libcudnn.so.9", "c/include/cudnn.h")):
                archive.addfile(member, io.BytesIO())
        self.take_from_file("cudnn", "cudnn.tar.xz", packed.getvalue(), source="archive")

    def context(self, check_mode=False):
        plan = read_plan(self.plan)
        return InstallContext(
            Host(self.machine, self.settings, plan.platform, check_mode=check_mode), plan, self.options
        )

    def steps(self):
        return look_ahead.steps(self.context(check_mode=True))

    def pending(self):
        return [name for name, step in self.steps().items() if step["install"] or step["activate"]]

    def converge(self, check_mode=False):
        context, self.reboot = self.context(check_mode), None
        for name, step in self.steps().items():
            layer = LAYERS[name]
            if step["install"]:
                layer.download(context)
                layer.install(context)
            if step["activate"]:
                self.reboot = layer.activate(context, layer.files(context)) or self.reboot
        cache.discard(context.host)
        if not check_mode:
            self.set_actions("keep")
        return context.host

    def fails(self, code, work=None):
        with pytest.raises(CudafitError) as caught:
            (work or self.converge)()
        assert caught.value.findings[0].code == code, caught.value
        return str(caught.value)

    def uninstall(self, *layers, check_mode=False):
        host = Host(self.machine, self.settings, check_mode=check_mode)
        uninstall.remove(host, layers or REMOVABLE)
        return host

    def set_options(self, **changes):
        self.options = replace(self.options, **changes)

    @property
    def record(self):
        return records.load(Host(self.machine))


@pytest.fixture
def run(machine, mirror):
    return Run(machine, mirror)


@pytest.fixture
def installed(run):
    run.converge()
    return run
