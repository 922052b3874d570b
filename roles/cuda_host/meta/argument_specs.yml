---
argument_specs:
  main:
    short_description: Check the settings and the login, and find the host a Python
    description: Every other cudafit role starts with this one, and so takes these variables too.
    options:
      cuda_host_read_only:
        description: Do not ask for root, and keep no standalone Python.
        type: bool
        default: false
      cudafit_mirror:
        description: Every vendor download becomes `<mirror>/<vendor host>/<path>`. It may hold `user:password@`.
        type: str
      cudafit_bundle:
        description: A folder on the controller. bundle.yml fills it, and site.yml installs from it with no network.
        type: str
      cudafit_pip_index:
        description: The index from which the proof's wheels come. Unset, the host's pip configuration decides.
        type: str
      cudafit_proxy:
        description: A proxy's address, or a mapping of environment variables such as `https_proxy` and `no_proxy`.
        type: raw
      cudafit_checksums:
        description: SHA-256 digests by file name, for a mirror that repacks files.
        type: dict
        default: {}
      cudafit_signing_keys:
        description: Full key fingerprints by repository, such as `ubuntu2204`, for a mirror that is re-signed.
        type: dict
        default: {}
      cudafit_add_repositories:
        description: With `false`, the host's package sources and keys are used as they are.
        type: bool
        default: true
      cudafit_cache_dir:
        description: Downloads and unpacking go to a folder inside it, which is removed after success.
        type: str
        default: /var/cache/cudafit
      cudafit_wait_seconds:
        description: How long to wait for cloud-init, a package lock or another run.
        type: int
        default: 600
