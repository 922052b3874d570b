---
- name: Remember to remove the bundle's files from the host
  ansible.builtin.set_fact:
    __cuda_host_kit: {wanted: true}

- name: Copy the bundle to the host, and check each file
  cudafit.stack.cuda_bundle:
    state: delivered
    settings: "{{ __cuda_host_settings }}"
    host: "{{ __cuda_plan_host }}"
  become: "{{ __cuda_host_become }}"
  register: __cuda_plan_kit
