---
- name: Build the image
  ansible.builtin.import_playbook: ../../site.yml

- name: Check how the build ended
  hosts: all
  gather_facts: false
  tasks:
    - name: Expect an image that no GPU has proved
      ansible.builtin.assert:
        that: cudafit_status == "unverified"
        quiet: true
