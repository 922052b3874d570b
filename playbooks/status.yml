---
- name: Make sure that there is a host
  ansible.builtin.import_playbook: require_hosts.yml

- name: List what each host has installed and what is pending, and change nothing
  hosts: "{{ cudafit_hosts | default('all') }}"
  gather_facts: false
  become: false
  vars:
    ansible_pipelining: true
  tasks:
    - name: Read the host's status
      cudafit.stack.cuda_status:
