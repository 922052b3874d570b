---
- name: Reboot into the new driver
  when:
    - cudafit_allow_reboot | bool
    - __nvidia_driver_module.reboot_obstacle | default("") == ""
    - not ansible_check_mode
  block:
    - name: Reboot the host
      ansible.builtin.reboot:
        msg: cudafit reboots this host for its NVIDIA driver.

    - name: Check the driver after the reboot
      ansible.builtin.include_tasks:
        file: module.yml
        apply:
          tags: [always]

- name: Say why a reboot is needed
  ansible.builtin.debug:
    msg: "{{ __nvidia_driver_module.reboot_reason }} {{ __nvidia_driver_module.reboot_obstacle }}"
  when: cudafit_reboot_required
