---
- name: Read the module of each installed kernel
  ansible.builtin.raw: for kernel in $(ls /lib/modules); do modinfo -F version $(find /lib/modules/$kernel -name '{{ module }}.ko'); done
  args: {executable: /bin/sh}
  register: built
  changed_when: false

- name: Expect the driver's version in each
  ansible.builtin.assert:
    that: built.stdout_lines | map('regex_search', '^\\d+') | list == [branch] * kernels
    quiet: true
