---
# Ansible exits 0 when a play matches no host, which would look like success.
- name: Make sure that there is a host
  hosts: localhost
  gather_facts: false
  become: false
  tasks:
    - name: Refuse an empty inventory
      ansible.builtin.fail:
        msg: |-
          [error] no-hosts: No host in the inventory matches "{{ cudafit_hosts | default('all') }}".
                  Fix: name an inventory with -i. For this machine, run scripts/provision, or add -i inventory/local.yml:
                  Ansible ignores ansible.cfg in a world-writable folder, such as a Windows drive.
      when: query("ansible.builtin.inventory_hostnames", cudafit_hosts | default("all")) | length == 0
      tags: [always]
