---
- name: Remove the temporary Python
  cuda_python:
    state: released
  become: "{{ __cuda_host_become }}"
  when: __cuda_host_temporary | default("") != ""
