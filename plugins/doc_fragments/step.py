"""The options that the modules which change a host share."""

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  plan:
    description: The RV(cudafit.stack.cuda_plan#module:plan) that M(cudafit.stack.cuda_plan) returned for this host.
    type: dict
    default: {}
  settings:
    description: How to reach the repositories, and how long to wait. Each is a C(cudafit_) variable without its prefix.
    type: dict
    default: {}
    suboptions:
      mirror:
        description: The address of a mirror that serves the vendors' files.
        type: str
      pip_index:
        description: The package index from which pip installs CuPy.
        type: str
      proxy:
        description: A proxy's address, or a mapping of environment variables such as C(https_proxy).
        type: raw
      checksums:
        description: SHA-256 digests by file name, which override the catalog's.
        type: dict
      signing_keys:
        description: The fingerprints of re-signed repositories, by the repository's name.
        type: dict
      add_repositories:
        description: Whether cudafit may add NVIDIA's repositories to the host. It may unless this is V(false).
        type: bool
      cache_dir:
        description: The folder for downloads.
        type: str
      wait_seconds:
        description: How long to wait for cloud-init, the package manager and other cudafit runs.
        type: int
      bundle:
        description: If it is set, the step installs only from what M(cudafit.stack.cuda_bundle) has delivered.
        type: str
      claim:
        description:
          - A token from M(cudafit.stack.cuda_repository_info) that identifies this run.
          - If a newer run starts on the same host, this task stops with C(host-busy).
        type: str
  job:
    description: Do not set this. The action plugin uses it to call the module again while a long step goes on.
    type: str
attributes:
  check_mode:
    description: Shows what would change, and changes nothing.
    support: full
  diff_mode:
    description: Shows each changed file, package and command.
    support: full
"""

    FILES = r"""
options:
  files:
    description:
      - The layer's configuration, as RV(cudafit.stack.cuda_plan#module:steps) lists it.
      - What stood at a path is backed up. Files from an earlier call that are no longer listed are taken back.
    type: list
    elements: dict
    default: []
    suboptions:
      path:
        description: Where the file or the link goes.
        type: path
        required: true
      content:
        description: The file's text.
        type: str
      target:
        description: Makes it a link to this path.
        type: path
"""

    INSTALLER = r"""
options:
  signing_key:
    description: The paths, on the host, of the private C(key) and the C(certificate) with which DKMS signs the module.
    type: dict
  meanwhile:
    description: Deprecated, and ignored. To overlap a download, see C(background) in M(cudafit.stack.cuda_download).
    type: list
    elements: str
    choices: [toolkit, cudnn, proof]
    default: []
"""
