---
- name: Give the image a kernel
  hosts: all
  gather_facts: false
  tasks:
    - name: Install a real kernel
      ansible.builtin.script: add-kernel
