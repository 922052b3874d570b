---
- name: Check what every host must have
  ansible.builtin.import_playbook: ../shared/verify.yml

- name: Check what is special to Amazon Linux
  hosts: all:!live
  gather_facts: false
  become: true
  tasks:
    # The upgrade above brought a new 5.10 kernel, which only gcc10 can build for.
    - name: Boot the newest kernel
      ansible.builtin.command:
        argv: ["{{ ansible_playbook_python }}", -m, testbed, reboot, "{{ inventory_hostname }}"]
        chdir: "{{ playbook_dir }}/../.."
      delegate_to: localhost
      become: false
      changed_when: true

    - name: Forget the connection that the reboot ended
      ansible.builtin.meta: reset_connection

    - name: Read the state after the reboot
      ansible.builtin.raw: uname -r; /sbin/lsmod; nvidia-smi; ls /usr/lib64
      register: booted
      changed_when: false

    - name: Expect the driver on that kernel, with no nouveau and no OpenGL files
      ansible.builtin.assert:
        that:
          - booted.stdout.startswith(expected.kernel)
          - expected.driver in booted.stdout
          - "'nouveau' not in booted.stdout"
          - "'libGLX' not in booted.stdout"
        quiet: true
