---
- name: Check the settings and find a Python
  cuda_python:
    settings: "{{ __cuda_host_settings }}"
    needs_root: "{{ not cuda_host_read_only | bool }}"
  become: "{{ not cuda_host_read_only | bool }}"
  when: __cuda_host_ready | default('') not in ['root', 'read-only' if cuda_host_read_only | bool else 'root']
