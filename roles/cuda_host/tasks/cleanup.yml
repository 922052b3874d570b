---
# Its result takes the place of the note that it is wanted.
- name: Remove the host's part of the bundle
  cudafit.stack.cuda_bundle:
    state: absent
    settings: "{{ __cuda_host_settings }}"
  become: "{{ __cuda_host_become }}"
  register: __cuda_host_kit
  when: __cuda_host_kit.wanted | default(false)

- name: Give up a temporary Python
  when: __cuda_host_temporary | default("") != ""
  block:
    - name: Remove the temporary Python
      cudafit.stack.cuda_python:
        state: released
        temporary: "{{ __cuda_host_temporary }}"
        as_root: "{{ __cuda_host_become }}"
      become: "{{ __cuda_host_become }}"

    - name: Let later plays find a Python of their own
      ansible.builtin.set_fact:
        ansible_python_interpreter: "{{ __cuda_host_chosen_python }}"
        __cuda_host_temporary: ""
        __cuda_host_ready: ""
