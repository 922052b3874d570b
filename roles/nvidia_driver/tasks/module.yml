---
- name: Build, configure and load the kernel module
  cudafit.stack.nvidia_kernel_module:
    files: "{{ __cuda_plan_steps.driver.files }}"
    may_reboot: "{{ cudafit_allow_reboot | bool }}"
    controller_boot_id: "{{ lookup('ansible.builtin.file', '/proc/sys/kernel/random/boot_id', errors='ignore') }}"
  register: __nvidia_driver_module
  when: __cuda_plan_steps.driver.activate

- name: Remember whether a reboot is needed
  ansible.builtin.set_fact:
    cudafit_reboot_required: "{{ __nvidia_driver_module.reboot_required | default(false) }}"
