"""Every place on a host that belongs to cudafit. A pure path cannot read or write, which leaves that to `host`."""

from __future__ import annotations

from pathlib import PurePosixPath

HostPath = PurePosixPath

HOME = HostPath("/opt/cudafit")
CUDNN_ARCHIVES = HOME / "cudnn"
UV = HOME / "uv"
SAMPLES = HOME / "cuda-samples"
DEVICE_QUERY = SAMPLES / "deviceQuery"
DEVICE_QUERY_LINK = HostPath("/usr/local/bin/deviceQuery")
BEAM = HOME / "beam"
BEAM_BIN = BEAM / "bin"
# Each user's folder in it belongs to that user.
NX_BUILDS = HOME / "nx"
PROOF = HOME / "proof"
PROOF_PYTHON = PROOF / "bin/python"
PROOF_MARKER = PROOF / "cudafit.json"
PROOF_COMMANDS = PROOF / "commands.json"
VERIFY_COMMAND = HostPath("/usr/local/bin/cudafit-verify")

STATE = HostPath("/var/lib/cudafit")
RECORD = STATE / "state.json"
BACKUPS = STATE / "backups"
MANIFESTS = STATE / "manifests"
HISTORY = STATE / "history.jsonl"
LAST_PROOF = STATE / "proof.json"
FALLBACK = STATE / "fallback.json"
MAINTENANCE = STATE / "maintenance.json"
# For files of the user's that a repair or another release has displaced. Uninstall leaves it.
KEPT = HostPath("/var/backups/cudafit")
DEFAULT_CACHE = HostPath("/var/cache/cudafit")
BUILD_LOG = HostPath("/var/log/cudafit-make.log")

# A reboot empties this folder.
RUN = HostPath("/run/cudafit")
CLAIM = RUN / "claim"
JOBS = RUN / "jobs"
STALE_MODULE = RUN / "module-stale"
NEW_DRIVER = RUN / "driver-new"

ENVIRONMENT = HostPath("/etc/cudafit/environment")
PROFILE = HostPath("/etc/profile.d/zz-cudafit.sh")
BEAM_PROFILE = HostPath("/etc/profile.d/zz-cudafit-elixir.sh")
TOOLKIT_LOADER = HostPath("/etc/ld.so.conf.d/00-cudafit-toolkit.conf")
CUDNN_LOADER = HostPath("/etc/ld.so.conf.d/00-cudafit-cudnn.conf")
MODULE_OPTIONS = HostPath("/etc/modprobe.d/cudafit.conf")
BOOT_MODULES = HostPath("/etc/modules-load.d/cudafit.conf")
NOUVEAU_BLACKLIST = HostPath("/etc/modprobe.d/cudafit-nouveau.conf")
PERSISTENCE_UNIT = HostPath("/etc/systemd/system/cudafit-persistence.service")
DKMS_SIGNING = HostPath("/etc/dkms/framework.conf.d/cudafit.conf")

# apt takes the first pin that names a package, so these two sort first and the general priority sorts last.
APT_PINS = HostPath("/etc/apt/preferences.d/00-cudafit.pref")
APT_WSL_PINS = HostPath("/etc/apt/preferences.d/00-cudafit-wsl.pref")
APT_PRIORITY = HostPath("/etc/apt/preferences.d/zz-cudafit-nvidia.pref")
APT_COMPONENTS = HostPath("/etc/apt/sources.list.d/cudafit-components.list")
APT_LOGIN = HostPath("/etc/apt/auth.conf.d/cudafit.conf")


def standalone_python(minor: str) -> HostPath:
    return HOME / f"python{minor}"
