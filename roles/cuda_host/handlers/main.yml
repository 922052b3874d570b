---
- name: Empty the download cache
  cuda_download:
    state: absent
    settings: "{{ __cuda_host_settings }}"
  become: "{{ __cuda_host_become }}"
