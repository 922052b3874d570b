---
- name: Keep the standalone Python under /opt/cudafit
  cuda_python:
    state: kept
  become: true
  when:
    - __cuda_host_temporary != ""
    - not ansible_check_mode
