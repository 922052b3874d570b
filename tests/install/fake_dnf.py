"""Enterprise Linux on the fake machine. Its dnf only answers, by which of the repositories in its view are enabled."""

import re

from cudafit.host.changes import Host
from cudafit.model.plan import PlannedPlatform
from cudafit.model.settings import parse

from tests.install.conftest import public_key
from tests.install.fake_apt import Refusal

VERSION = "5.14.0-503.14.1.el9_5"
RELEASE = f"{VERSION}.x86_64"
HEADERS = f"kernel-devel-uname-r = {RELEASE}"
MATCHED = f"kernel-devel-matched-{VERSION}"
BASEOS = "[baseos]\nmirrorlist=https://mirrors.test/list\ngpgkey=file:///etc/pki/rpm-gpg/RPM-GPG-KEY-Rocky-9\n"


class Enterprise:
    def __init__(self, machine, mirror):
        self.machine, self.mirror = machine, mirror
        self.installed = [f"kernel-core {VERSION} x86_64"]
        self.only_in = {}  # by package, the end of the id of the repository that has it
        self.table = "Installing:\n something  noarch  1-1  baseos  1 k\n"
        self.noise = ""
        self.view = ""
        machine.kernel = RELEASE
        machine.write("/etc/os-release", 'ID="rocky"\nVERSION_ID="9.5"\n')
        machine.write("/etc/yum.repos.d/system.repo", BASEOS)
        machine.programs.update(dnf=self._dnf, rpm=self._rpm)
        mirror.files["RPM-GPG-KEY-EPEL-9"], self.epel_key = public_key(b"\x04EPEL's key")
        mirror.files["D42D0685.pub"], self.nvidia_key = public_key(b"\x04NVIDIA's key")

    def host(self, platform="rocky9", arch="x86_64", **settings):
        keys = {"epel9": self.epel_key, "rhel9": self.nvidia_key}
        planned = PlannedPlatform(platform, "dnf", re.sub(r"\D+", "rhel", platform), arch)
        return Host(self.machine, parse({"mirror": self.mirror.url, "signing_keys": keys, **settings}), planned)

    def asked(self, program="dnf"):
        return [command for command in self.machine.commands if command[0] == program]

    def _rpm(self, *words):
        if words[0] == "-qf":
            return "kernel-core\n"
        rows = self.installed if "ARCH" in "".join(words) else [it.rpartition(" ")[0] for it in self.installed]
        return "".join(f"{row}\n" for row in rows)

    def _dnf(self, *words):
        for folder in (word.rpartition("=")[2] for word in words if "reposdir" in word):
            self.view = "\n".join(self.machine.text(path) for path in self.machine.find(folder, "*.repo"))
        enabled = [it.partition("]")[0] for it in self.view.split("[") if "enabled=0" not in it]
        enabled += re.findall(r"--setopt=(\S+)\.enabled=1", " ".join(words))
        missed = [it for it in words if it in self.only_in and not any(n.endswith(self.only_in[it]) for n in enabled)]
        if missed:
            lines = "".join(f"No match for argument: {name}\n" for name in missed)
            raise Refusal(f"{self.noise}{lines}Error: Unable to find a match: {' '.join(missed)}\n")
        return f"{self.noise}Dependencies resolved.\n{self.table}\nTransaction Summary\n"
