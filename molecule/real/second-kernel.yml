---
- name: Update the image's kernel
  hosts: all
  gather_facts: false
  tasks:
    - name: Install a second real kernel, whose headers are missing
      ansible.builtin.script: add-kernel

- name: Run the same pins again, which must build the module for it
  ansible.builtin.import_playbook: kepler.yml
  vars:
    expected_kernels: 2
