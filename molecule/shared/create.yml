---
- name: Create the hosts
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Start them, and add the way to reach them to the inventory
      ansible.builtin.command:
        argv: "{{ [ansible_playbook_python, '-m', 'testbed', 'up', '--inventory', inventory] + descriptions }}"
        chdir: "{{ playbook_dir }}/../.."
      vars:
        inventory: "{{ lookup('env', 'MOLECULE_EPHEMERAL_DIRECTORY') }}/inventory/testbed.json"
        descriptions: "{{ groups.all | zip(groups.all | map('extract', hostvars, 'testbed')) | map('join', '=') }}"
      changed_when: true
