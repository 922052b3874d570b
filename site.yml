---
- name: Install and prove a CUDA stack
  ansible.builtin.import_playbook: playbooks/site.yml
