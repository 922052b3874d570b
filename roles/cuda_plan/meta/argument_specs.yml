---
argument_specs:
  main:
    short_description: Choose a driver, toolkit and cuDNN that fit the host and its workloads
    description: Sets the fact `cudafit_plan`, or fails with the reason and settings that work.
    options:
      nvidia_driver_version:
        description: '`auto`, a branch such as `"580"`, a release such as `"535.183.01"`, or `">=535.230.02"`.'
        type: raw
        default: auto
      nvidia_driver_flavor:
        description: "`auto`, `open` or `proprietary`."
        type: raw
        default: auto
      nvidia_driver_source:
        description: "`auto`, `distribution`, `nvidia`, `runfile`, or `host` to leave the driver alone."
        type: raw
        default: auto
      nvidia_driver_download:
        description: "`{url, checksum}` of a driver runfile that the catalog lacks."
        type: raw
      nvidia_driver_accept_grid_licence:
        description: Accept the licence of the GRID driver that `nvidia_driver_download` names, for a fractional GPU.
        type: bool
        default: false
      nvidia_driver_signing_key:
        description: "`{key, certificate}`: paths on the host, for signing the module under Secure Boot."
        type: dict
        default: {}
      cuda_toolkit_version:
        description: '`auto`, `none`, or a version such as `"12"`, `"12.2"`, `"12.2.2"`, `"11.2.0-1"` or `">=12.4"`.'
        type: raw
        default: auto
      cuda_toolkit_source:
        description: "`auto`, `nvidia` for NVIDIA's packages, or `runfile`."
        type: raw
        default: auto
      cuda_toolkit_components:
        description: "`compiler` (nvcc, libraries, headers), `runtime` (no nvcc) or `full` (with the profilers)."
        type: raw
        default: compiler
      cuda_toolkit_samples:
        description: Put NVIDIA's `deviceQuery` on the `PATH`, and run it in the proof.
        type: raw
        default: false
      cuda_toolkit_download:
        description: "`{url, checksum}` of a toolkit runfile that the catalog lacks."
        type: raw
      cudnn_version:
        description: '`auto`, `none`, or a version such as `"9"`, `"9.4.0"` or `">=9.3"`.'
        type: raw
        default: auto
      cudnn_download:
        description: "`{url, checksum}` of a cuDNN archive that the catalog lacks."
        type: raw
      cudafit_update:
        description: Which of `driver`, `toolkit` and `cudnn` move to the newest release that fits, or `all`.
        type: raw
        default: []
      cudafit_rollback:
        description: Whether site.yml goes back to the stack that last passed. With `auto`, after an update or a minimum.
        type: raw
        default: auto
      cudafit_workloads:
        description: 'What must run, such as `exla==0.9`, `torch==2.2.2+cu121` or `{name: x, cuda: "12", cudnn: "8"}`.'
        type: raw
        default: []
      cudafit_project:
        description: A project's folder on the controller. The frameworks in its dependency files join the workloads.
        type: raw
      cudafit_elixir:
        description: '`none`, `auto`, or a version of Elixir such as `"1.19"` or `"1.19.5-otp-28"`. It comes with its Erlang.'
        type: raw
        default: none
      cudafit_livebook:
        description: '`none`, `auto`, or a version of Livebook such as `"0.19.9"`. It brings an Elixir that fits it.'
        type: raw
        default: none
      cudafit_gpu:
        description: An instance type, GPU name or PCI id to build an image for, on a host with no GPU.
        type: raw
      cudafit_ignore_gpus:
        description: PCI ids to leave out, such as an old display card's.
        type: raw
        default: []
