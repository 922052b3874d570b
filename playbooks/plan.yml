---
- name: Make sure that there is a host, unless the plan needs none
  ansible.builtin.import_playbook: require_hosts.yml
  when: cudafit_os is undefined

- name: Show what site.yml would install, and change nothing
  hosts: "{{ cudafit_hosts | default('localhost' if cudafit_os is defined else 'all') }}"
  gather_facts: false
  become: false
  vars:
    ansible_pipelining: true
    cuda_host_read_only: true
  tasks:
    - name: Plan
      block:
        - name: Plan each host
          ansible.builtin.import_role:
            name: cudafit.stack.cuda_plan
            tasks_from: preview
      always:
        - name: Clean up
          ansible.builtin.import_role:
            name: cudafit.stack.cuda_host
            tasks_from: cleanup

    - name: Save the plans
      ansible.builtin.import_role:
        name: cudafit.stack.cuda_plan
        tasks_from: save
