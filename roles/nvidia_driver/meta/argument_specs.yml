---
argument_specs:
  main:
    short_description: Install the planned NVIDIA driver, pin it, and get it running
    description:
      - It runs `cuda_plan` first if that has not run, and takes its variables too.
      - Sets the fact `cudafit_reboot_required`.
    options:
      cudafit_allow_reboot:
        description: Reboot when nothing else gets the driver running. Never the controller, WSL2 or a GPU in use.
        type: bool
        default: false
      nvidia_driver_persistence_mode:
        description: "`true`, `false`, or `auto`: on for a driver that cudafit installed."
        type: raw
        default: auto
      nvidia_driver_module_options:
        description: Options of the `nvidia` module, such as `NVreg_RestrictProfilingToAdminUsers=0`.
        type: list
        elements: str
        default: []
      nvidia_container_toolkit_version:
        description: '`none`, `auto`, or a version of the NVIDIA Container Toolkit such as `"1.17.8"`.'
        type: raw
        default: none
