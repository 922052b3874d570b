---
# Not in cuda_host: a handler takes on the conditions of the last task that imported its role.
- name: Empty the download cache
  cudafit.stack.cuda_download:
    state: absent
    settings: "{{ __cuda_host_settings }}"
  become: "{{ __cuda_host_become }}"
