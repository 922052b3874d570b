---
cudafit_allow_reboot: "{{ not nvidia_driver_skip_reboot | default(true) | bool }}"
nvidia_driver_persistence_mode: "{{ nvidia_driver_persistence_mode_on | default('auto') }}"
nvidia_driver_module_options: []
nvidia_container_toolkit_version: none
