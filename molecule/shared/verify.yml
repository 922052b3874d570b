---
# Scripts, not modules: some of these hosts have no Python that Ansible can use.
- name: Check the stack from outside cudafit
  hosts: all
  gather_facts: false
  tasks:
    - name: Upgrade the host, which must move nothing of the stack
      ansible.builtin.script: upgrade
      become: true

    - name: Find the expected versions in a new login shell, and compile a program
      ansible.builtin.script: check-stack {{ driver }} {{ expected.nvcc }} {{ expected.cudart }} {{ expected.cublas }} {{ cudnn }}
      vars:
        # A live host has no GPU, and the real repositories move on.
        driver: "{{ '-' if testbed_live is defined else expected.driver }}"
        cudnn: "{{ '-' if testbed_live is defined else expected.cudnn }}"

- name: Prove the upgraded hosts
  ansible.builtin.import_playbook: ../../playbooks/verify.yml
  vars:
    cudafit_hosts: all:!live

- name: Check how the hosts ended
  hosts: all:!live
  gather_facts: false
  tasks:
    - name: Expect a verified host
      ansible.builtin.assert:
        that: cudafit_status == "verified"
        quiet: true
