"""The virtual environment that holds CuPy and pynvml for the proof, apart from every environment of the user's."""

from __future__ import annotations

from ...base.paths import NX_BUILDS, PROOF, PROOF_PYTHON, VERIFY_COMMAND, HostPath
from ...host import kits, records
from ...host.changes import Host
from ...host.failures import failure
from ...model.kit import incomplete
from ...model.plan import Cupy, lacking
from .. import cache
from ..context import InstallContext
from ..layer import Layer
from . import base_python, marker


class ProofEnvironment(Layer):
    """The proof asks for this layer when it finds it lacking, because verify.yml has no plan that could."""

    name = "proof"

    def install(self, context: InstallContext) -> None:
        host, cupy = context.host, context.plan.cupy or lacking("CuPy")
        if marker.is_intact(host, cupy):
            return
        listing = "".join(f"{requirement}\n" for requirement in cupy.requirements)
        if host.check_mode:
            host.announce(PROOF, "", listing)
            return
        if host.settings.bundle and not set(cupy.requirements) <= set(kits.load(host).requirements):
            raise incomplete(f"The bundle lacks {cupy.package}, which the proof needs.")
        python = base_python.find(host, cupy.python)
        records.add_trees(host, self.name, [PROOF])
        with host.change(PROOF, "", listing):
            _fill(host, cupy, python)
        cache.discard(host)

    def remove(self, host: Host) -> None:
        host.remove(VERIFY_COMMAND)
        host.remove(NX_BUILDS)


def _fill(host: Host, cupy: Cupy, python: HostPath) -> None:
    environment = {"TMPDIR": str(cache.work_folder(host, "proof"))}
    if host.settings.pip_index:
        environment["PIP_INDEX_URL"] = host.settings.pip_index
    host.progress(f"making {PROOF}")
    if host.machine.trust().weakness(str(PROOF)):
        host.remove(PROOF)
    host.run([python, "-I", "-m", "venv", "--clear", PROOF])
    # Wheels only: no package's build script runs as root.
    options = ["--only-binary=:all:", "--no-cache-dir", "--no-input", "--disable-pip-version-check"]
    options += ["--no-index", f"--find-links={host.settings.kit / kits.WHEELS}"] if host.settings.bundle else []
    command = [str(PROOF_PYTHON), "-I", "-m", "pip", "install", *options, "--", *cupy.requirements]
    output = host.run(command, environment=environment, on_line=lambda line: host.progress(line.strip()), may_fail=True)
    if not output.ok:
        fix = "check the host's network, cudafit_proxy and cudafit_pip_index, then run again."
        raise failure(f"pip could not install {cupy.package}", output.text, "download-failed", fix)
    marker.write(host, cupy)
