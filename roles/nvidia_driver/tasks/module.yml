---
- name: Build, configure and load the kernel module
  cudafit.stack.nvidia_kernel_module:
    files: "{{ __nvidia_driver_wanted_files }}"
    controller_boot_id: "{{ lookup('ansible.builtin.file', '/proc/sys/kernel/random/boot_id', errors='ignore') }}"
    plan: "{{ cudafit_plan }}"
    settings: "{{ __cuda_host_settings }}"
  register: __nvidia_driver_module
  when: >-
    cudafit_plan.driver.source != "host"
    or (cudafit_plan.platform.wsl and nvidia_driver_source | string | trim | lower != "host")

- name: Remember whether a reboot is needed
  ansible.builtin.set_fact:
    cudafit_reboot_required: "{{ __nvidia_driver_module.reboot_required | default(false) }}"
