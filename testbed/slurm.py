"""Debian's real Slurm inside a simulated host, which is both the controller and the one node."""

from . import fetch, podman

NODE = "node7"
_PACKAGES = ("slurmctld", "slurmd", "slurm-client", "slurm-wlm-basic-plugins", "libhwloc15", "libnuma1")
# The host has no network but its own loopback, so nobody else can reach a Slurm that asks for no credentials.
# Without EnableIPv6, the C library resolves no address at all on such a host.
_SETTINGS = """\
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
AuthType=auth/none
CredType=cred/none
SlurmUser=root
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
StateSaveLocation=/var/spool/slurmctld
SlurmdSpoolDir=/var/spool/slurmd
SlurmctldLogFile=/var/log/slurmctld.log
SlurmdLogFile=/var/log/slurmd.log
CommunicationParameters=EnableIPv6
NodeName={node} NodeHostname={host} NodeAddr=127.0.0.1 CPUs=1 State=UNKNOWN
PartitionName=gpu Nodes={node} Default=YES Hidden=YES State=UP
"""
_UNIT = "[Service]\nExecStart=/usr/sbin/{}\n"
# -b says that the machine has just booted, which a container's uptime does not.
_DAEMONS = {"slurmctld": "slurmctld -D", "slurmd": f"slurmd -D -b -N {NODE}"}


def install(host):
    for number, package in enumerate(_PACKAGES):
        podman.run("cp", f"{fetch.deb(package)}/usr", f"{host.container}:/tmp/slurm{number}")
    host.run("for part in /tmp/slurm?; do cp -rn $part/* /usr/; done; rm -r /tmp/slurm?; ldconfig")
    host.run("for program in /usr/sbin/slurm*-wlm; do ln -s $program ${program%-wlm}; done")
    host.run("mkdir -p /var/spool/slurm{ctl,}d")
    host.write("/etc/slurm/slurm.conf", _SETTINGS.format(host=host.name, node=NODE))
    for name, command in _DAEMONS.items():
        host.write(f"/etc/systemd/system/{name}.service", _UNIT.format(command))
        host.run(f"systemctl enable --now {name}")
    host.wait_for("sinfo --all --noheader --format=%T | grep -qx idle", timeout=60)


def state(host):
    """The node's state and its reason, as an operator would ask for them."""
    return tuple(host.run("sinfo --all --noheader --Node '--format=%T|%E'").output.strip().split("|", 1))
