---
- name: Keep a standalone Python
  when: __cuda_host_temporary != "" and not ansible_check_mode
  block:
    - name: Move the standalone Python to /opt/cudafit
      cudafit.stack.cuda_python:
        state: kept
        temporary: "{{ __cuda_host_temporary }}"
        as_root: "{{ __cuda_host_become }}"
      become: "{{ __cuda_host_become }}"
      register: __cuda_host_kept

    - name: Use it there
      ansible.builtin.set_fact:
        ansible_python_interpreter: "{{ __cuda_host_kept.python }}"
        __cuda_host_temporary: ""
