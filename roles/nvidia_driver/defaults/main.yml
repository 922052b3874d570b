---
cudafit_allow_reboot: "{{ not nvidia_driver_skip_reboot | default(true) | bool }}"
