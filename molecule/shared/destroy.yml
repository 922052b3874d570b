---
- name: Destroy the hosts
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Remove their containers
      ansible.builtin.command:
        argv: "{{ [ansible_playbook_python, '-m', 'testbed', 'down'] + groups.all }}"
        chdir: "{{ playbook_dir }}/../.."
      changed_when: true
