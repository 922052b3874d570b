---
- name: Record that the host needs a reboot
  ansible.builtin.set_fact:
    cudafit_status: reboot-required
    __cuda_verify_status: reboot-required

- name: Stop until the host has been rebooted
  ansible.builtin.fail:
    msg: |-
      [error] reboot-required: The driver needs a reboot. {{ __cuda_verify_reboot.reboot_reason | default('') }}
              Fix: reboot the host and run again{{ __cuda_verify_reboot_hint }}
