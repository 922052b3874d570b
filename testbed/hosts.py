"""Simulated hosts, for tests:

with hosts.start("ubuntu2204", instance="g4dn.xlarge") as host:
    assert host.playbook("site.yml", cuda_toolkit_version="12.2").status == 0
    assert "12.2" in host.run("nvcc --version", user=host.user).output
"""

import json
import os
import shlex
import shutil
import signal
import ssl
import subprocess
import sys
import tempfile
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from . import fetch, hardware, images, mirror, podman, samples, uv
from .mirror import keys
from .platforms import PLATFORMS

ROOT = Path(__file__).parents[1]
MIRROR = "https://mirror.test"
MIRROR_LOGIN = "builder:s3cret/pass"
PRIVATE_MIRROR = "https://builder:s3cret%2Fpass@private.mirror.test"
PROXY = "http://proxy.test:3128"
PIP_INDEX = "https://wheels.test/simple/"
_RECOUNT = "lsmod >/dev/null"  # the stand-in counts the modules' users anew
_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


class Result(NamedTuple):
    status: int
    output: str


class Request(NamedTuple):
    url: str  # with no scheme
    status: int
    proxied: bool


class Saved(NamedTuple):
    """A host's disk, from which `start` makes more hosts."""

    image: str
    options: dict

    def remove(self):
        podman.attempt("rmi", self.image)


class Run:
    """ansible-playbook, in the background."""

    def __init__(self, command, environment, cwd=ROOT):
        self._log = tempfile.NamedTemporaryFile(prefix="playbook-")  # noqa: SIM115 - lives as long as this object
        streams = {"stdin": subprocess.DEVNULL, "stdout": self._log, "stderr": subprocess.STDOUT}
        self.process = subprocess.Popen(command, cwd=cwd, env=environment, start_new_session=True, **streams)

    @classmethod
    def of(cls, playbook, *arguments):
        return cls(["ansible-playbook", *arguments, playbook], controller_environment())

    @property
    def output(self):
        return Path(self._log.name).read_text(errors="replace")

    def wait(self, timeout=900):
        try:
            return Result(self.process.wait(timeout), self.output)
        except BaseException:
            self.kill()
            raise

    def kill(self):
        """End the controller's side at once. What it started on the host goes on, as it would over SSH."""
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
        return Result(self.process.wait(), self.output)


def start(platform, name=None, **options):
    """Boot a host of a platform, or from a Saved disk. Use it as a context manager, or call stop().

    instance     a key of hardware.INSTANCES; m5.large has no GPU
    kernel       the start or end of the installed kernel's release: "4.14", "6.12", "generic"
    ssh          True: sudo wants a password. Machines are always reached by SSH, containers through podman
    container    True: no kernel of its own, as when an image is built
    secure_boot  only modules that Canonical or an enrolled key signed are loaded
    host_driver  the Windows driver on WSL2, the host's on Colab; "" for none
    tmpfs        {path: size} for small disks, such as {"/var/cache/cudafit": "2m"}; what the folder held is copied in
    """
    image = None
    if isinstance(platform, Saved):
        image, options = platform.image, {**platform.options, **options}
    else:
        options["platform"] = platform
    host = Host(name or f"{options['platform']}-{uuid.uuid4().hex[:6]}")
    try:
        host._start(image, options, **options)
    except BaseException:
        host.stop()
        raise
    return host


class Host:
    """A running host. Host(name) finds one that another process started."""

    def __init__(self, name):
        self.name = name
        self.container = f"cudafit-{name}"
        self.folder = fetch.CACHE / "hosts" / name
        self.inventory = self.folder / "inventory.json"
        self.reports = self.folder / "reports"
        self._shared = self.folder / "shared"
        self._sshd = shlex.join([podman.program(), "exec", "-i", self.container, "/usr/sbin/sshd", "-i"])

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.stop()

    def stop(self):
        podman.remove(self.container)
        shutil.rmtree(self.folder, ignore_errors=True)

    @property
    def user(self):
        return self._machine()["user"]

    @property
    def variables(self):
        """How Ansible reaches this host, and the digests and keys of its mirror."""
        return json.loads(self.inventory.read_text())["all"]["hosts"][self.name]

    def run(self, command, user="root", check=True, stdin=None):
        """Run a command in a new login shell."""
        options = ["--user", user, "--interactive", self.container, "bash", "-lc", command]
        done = podman.attempt("exec", *options, input=stdin or "")
        assert not (check and done.returncode), f"`{command}` exited {done.returncode}:\n{done.stdout}"
        return Result(done.returncode, done.stdout)

    def write(self, path, text, mode="644"):
        self.run(f"install -D -m {mode} /dev/stdin {shlex.quote(str(path))}", stdin=text)

    def playbook(self, playbook, *arguments, **variables):
        return self.launch(playbook, *arguments, **variables).wait()

    def launch(self, playbook, *arguments, **variables):
        """Like playbook(), without waiting."""
        extra = json.dumps({"cudafit_report_dir": str(self.reports), **variables})
        return Run.of(playbook, "-i", self.inventory, "-e", extra, *arguments)

    def paramiko(self):
        """The variables with which paramiko reaches this host's sshd."""
        return {
            "ansible_paramiko_proxy_command": self._sshd,
            "ansible_paramiko_host_key_checking": False,
            "ansible_private_key_file": str(keys.folder() / "ssh"),
        }

    def wait_for(self, command, timeout=120):
        """Return as soon as the command succeeds on the host."""
        self.run(f"timeout {timeout} bash -c {shlex.quote(f'until {command}; do sleep 0.05; done')}")

    def requests(self):
        """All that the host has asked of the mirror."""
        return [Request(**json.loads(line)) for line in (self._shared / "requests.jsonl").read_text().splitlines()]

    def fault(self, pattern, *, status=None, cut=False, corrupt=False, rate=None, serve=None, times=None):
        """Spoil the next `times` answers, or all, for addresses that match a regular expression.

        `cut` hangs up halfway, `rate` is in bytes a second, and `serve` is the <host>/<path> of another file.
        """
        fault = {"pattern": pattern, "status": status, "cut": cut, "corrupt": corrupt, "rate": rate, "serve": serve}
        self._change(faults=[*self._machine()["faults"], {**fault, "times": times, "id": uuid.uuid4().hex}])

    def limit_link(self, rate, sizes):
        """Let all downloads share `rate` bytes a second. `sizes` gives files, by pattern, another size."""
        self._change(link={"rate": rate, "sizes": sizes})

    def serve(self, folder):
        """Add the files of a folder, named <host>/<path>, to the mirror."""
        shutil.copytree(folder, self._shared / "mirror", dirs_exist_ok=True)

    def module_build(self, seconds=0, error=""):
        """Make each build of a kernel module slow, or fail with this compiler error."""
        (self._shared / "build-seconds").write_text(str(seconds))
        (self._shared / "build-error").write_text(error)

    def clear_faults(self):
        self._change(faults=[])
        self.module_build()

    def enroll(self, common_name):
        """Trust modules that are signed under this name, as after enrolling a key at the console."""
        self._change(enrolled=[*self._machine()["enrolled"], common_name])

    def gpu_job(self, name="train"):
        """Start a process that holds the GPU open. Returns its id on the host."""
        job = f"set -e; exec 3</dev/nvidia0; cp /usr/bin/sleep /tmp/{name}; setsid /tmp/{name} 1d &>/dev/null & echo $!"
        process = int(self.run(job).output)
        self.run(_RECOUNT)
        return process

    def end_gpu_job(self, process):
        self.run(f"kill {process}; while [ -e /proc/{process}/fd/3 ]; do sleep 0.05; done; {_RECOUNT}")

    def reboot(self, kernel=None):
        """Boot the newest installed kernel, or this release."""
        self._change(kernel=kernel or self._machine()["foreign_kernel"])
        self._boot(lambda: podman.run("kill", "--signal=INT", self.container))

    def save(self):
        image = f"localhost/cudafit-testbed/saved:{uuid.uuid4().hex[:12]}"
        podman.run("commit", "--quiet", self.container, image)
        return Saved(image, self._machine()["options"])

    def _start(
        self,
        image,
        options,
        platform,
        instance=None,
        kernel=None,
        ssh=False,
        container=False,
        secure_boot=False,
        host_driver=None,
        tmpfs=None,
    ):
        if platform not in PLATFORMS:
            raise ValueError(f"Unknown platform {platform}. Choose from {', '.join(PLATFORMS)}.")
        system = PLATFORMS[platform]
        real = system.real
        kind = "container" if container else system.kind
        instance = instance or ("m5.large" if real or container else "rtx4090" if kind == "wsl" else "g4dn.xlarge")
        description = hardware.describe(instance, kind)
        host_driver = (system.host_driver if host_driver is None else host_driver) if description["gpus"] else ""
        foreign_kernel = system.foreign_kernel or ("6.1.85+" if kind == "container" else "")
        with ThreadPoolExecutor() as pool:
            building = pool.submit(mirror.sections, system)
            image = image or images.dressed(system, None if real else system.kernel(kernel))
            sections = [*building.result(), uv.section(), samples.section()]

        self.stop()
        self._shared.mkdir(parents=True)
        self._shared.chmod(0o755)
        (self._shared / "requests.jsonl").touch()
        self._write_machine(
            {
                **description,
                "options": options,
                "kind": kind,
                "user": "root" if kind == "container" else system.user,
                "kernel": foreign_kernel,
                "foreign_kernel": foreign_kernel,
                "host_driver": host_driver,
                "secure_boot": secure_boot,
                "enrolled": [keys.MODULE_SIGNER],
                "mirror_login": MIRROR_LOGIN,
                "faults": [],
            }
        )
        arguments = [
            *(f"--add-host={name}:127.0.0.1" for name in (*keys.HOSTS, self.name)),
            *([] if real else ["--network=none"]),
            *([] if kind == "container" else ["--unsetenv=container", "--cap-add=AUDIT_WRITE"]),
            *(
                f"--tmpfs={path}:notmpcopyup,mode=755"
                for path in ("/run", "/sys/module", "/sys/class", "/sys/bus/pci/devices")
            ),
            *(f"--tmpfs={path}:size={size},exec,mode=755" for path, size in (tmpfs or {}).items()),
            *(f"--volume={folder}:/srv/mirror/{number}:ro" for number, folder in enumerate(sections)),
            f"--volume={self._shared}:/var/lib/simulated",
            *images.mounts(system),
            *_host_driver_options(host_driver, kind),
        ]
        command = ["run", "--detach", "--name", self.container, "--hostname", self.name, *arguments, image]
        self._boot(lambda: podman.run(*command, "/usr/lib/simulated/guest/init.py"))
        variables = {**self._connect(kind, ssh), **mirror.trust(sections), "cuda_verify_seconds": 0.5}
        self.inventory.write_text(json.dumps({"all": {"hosts": {self.name: variables}}}, indent=1))
        if real:
            # The registries may be behind a proxy that only this machine's certificates vouch for.
            bundle = Path(ssl.get_default_verify_paths().cafile or "/etc/ssl/certs/ca-certificates.crt")
            self.run("cat >>/etc/ssl/certs/ca-certificates.crt", stdin=bundle.read_text())

    def _connect(self, kind, sudo_password):
        if kind == "container":
            return podman.connection(self.container)
        settings = [
            f"ProxyCommand={self._sshd}",
            "StrictHostKeyChecking=no",
            "UserKnownHostsFile=/dev/null",
            "LogLevel=ERROR",
        ]
        variables = {
            # Each host gets a name of its own, or a new one would meet the last one's shared connection.
            "ansible_host": f"{self.name}.{uuid.uuid4().hex[:6]}.test",
            "ansible_user": self.user,
            "ansible_ssh_private_key_file": str(keys.folder() / "ssh"),
            "ansible_ssh_common_args": shlex.join(f"-o{setting}" for setting in settings),
        }
        if sudo_password:
            password = uuid.uuid4().hex
            self.run("chpasswd && sed -i 's/NOPASSWD: //' /etc/sudoers.d/login", stdin=f"{self.user}:{password}\n")
            variables["ansible_become_password"] = password
        return variables

    def _boot(self, power_on):
        marker = self._shared / "booted"
        marker.unlink(missing_ok=True)
        power_on()
        deadline = time.monotonic() + 90
        while not marker.exists():
            if time.monotonic() > deadline:
                raise RuntimeError(f"{self.name} did not boot:\n{podman.attempt('logs', self.container).stdout}")
            time.sleep(0.02)

    def _machine(self):
        return json.loads((self._shared / "machine.json").read_text())

    def _change(self, **values):
        self._write_machine({**self._machine(), **values})

    def _write_machine(self, description):
        (self._shared / "machine.new").write_text(json.dumps(description))
        (self._shared / "machine.new").replace(self._shared / "machine.json")


def controller_environment():
    return {
        **os.environ,
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "ANSIBLE_CONFIG": str(ROOT / "ansible.cfg"),
        "LC_ALL": "C.UTF-8",
    }


def _host_driver_options(version, kind):
    if not version:
        return []
    folder = mirror.host_driver(version, wsl=kind == "wsl")
    if kind == "wsl":
        return [f"--volume={folder}/lib:/usr/lib/wsl/lib:ro"]
    return [
        f"--volume={folder}/lib:/usr/lib64-nvidia:ro",
        f"--volume={folder}/bin/nvidia-smi:/usr/bin/nvidia-smi:ro",
        "--env=LD_LIBRARY_PATH=/usr/lib64-nvidia",
        "--env=COLAB_RELEASE_TAG=simulated",
        f"--env=PATH=/usr/local/cuda/bin:{_PATH}",
    ]
