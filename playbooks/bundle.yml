---
- name: Make sure that there is a host
  ansible.builtin.import_playbook: require_hosts.yml

- name: Put all that site.yml would download into one folder, and install nothing
  hosts: "{{ cudafit_hosts | default('all') }}"
  gather_facts: false
  become: false
  vars:
    ansible_pipelining: true
    __cuda_host_makes_bundle: true
  tasks:
    - name: Refuse a run that could store nothing
      ansible.builtin.fail:
        msg: |-
          [error] bad-setting: bundle.yml needs cudafit_bundle, and has no check mode.
                  Fix: name a folder with -e cudafit_bundle=FOLDER. To only look, run playbooks/plan.yml.
      when: cudafit_bundle | default("") is falsy or ansible_check_mode

    - name: Bundle
      block:
        - name: Collect for each kind of host
          ansible.builtin.import_role:
            name: cudafit.stack.cuda_plan
            tasks_from: collect
      always:
        - name: Clean up
          ansible.builtin.import_role:
            name: cudafit.stack.cuda_host
            tasks_from: cleanup
