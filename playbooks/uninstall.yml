---
- name: Make sure that there is a host
  ansible.builtin.import_playbook: require_hosts.yml

- name: Remove what cudafit installed
  hosts: "{{ cudafit_hosts | default('all') }}"
  gather_facts: false
  become: "{{ __cuda_host_become | default(false) }}"
  vars:
    ansible_pipelining: true
  tasks:
    - name: Remove the layers
      block:
        - name: Prepare the host
          ansible.builtin.import_role:
            name: cudafit.stack.cuda_host

        - name: Remove packages, files and pins
          cudafit.stack.cuda_uninstall:
            layers: "{{ cudafit_uninstall_layers | default(omit) }}"
            settings: "{{ __cuda_host_settings }}"
          register: __cudafit_removal

        # A module cannot remove the Python that it runs on.
        - name: Remove the standalone Python
          ansible.builtin.raw: >-
            if [ -d /opt/cudafit/python3.11 ]; then rm -r /opt/cudafit/python3.11 && echo removed
            && rmdir --ignore-fail-on-non-empty /opt/cudafit; fi
          args:
            executable: /bin/sh
          register: __cudafit_python_removal
          changed_when: "'removed' in __cudafit_python_removal.stdout"
          when: __cudafit_removal.whole
      always:
        - name: Clean up
          ansible.builtin.import_role:
            name: cudafit.stack.cuda_host
            tasks_from: cleanup
