---
- name: Make sure that there is a host
  ansible.builtin.import_playbook: require_hosts.yml

- name: Fit, pin and prove the CUDA stack
  hosts: "{{ cudafit_hosts | default('all') }}"
  serial: "{{ cudafit_batch | default(0) }}"
  gather_facts: false
  become: "{{ __cuda_host_become | default(false) }}"
  vars:
    ansible_pipelining: true
  tasks:
    # max_fail_percentage would also stop the other hosts of the batch, half way through their installation.
    - name: Start no further batch after too many failures
      ansible.builtin.meta: end_play
      when: ansible_play_hosts_all | length - ansible_play_hosts | length > cudafit_max_failures | default(0) | int
      tags: [always]

    - name: Start no further batch after a change that had to be undone
      ansible.builtin.meta: end_play
      when: >-
        ansible_play_hosts_all | difference(ansible_play_hosts) | map("extract", hostvars)
        | selectattr("__cuda_drain_went_back", "defined") | list | length > 0
      tags: [always]

    - name: Install and prove
      block:
        - name: Plan and install
          ansible.builtin.import_tasks: tasks/install.yml

        - name: Empty the download cache before the proof
          ansible.builtin.meta: flush_handlers
          tags: [always]

        - name: Prove the stack
          ansible.builtin.import_role:
            name: cudafit.stack.cuda_verify
          tags: [verify]

        - name: Note that nothing failed
          ansible.builtin.set_fact:
            __cuda_host_passed: true
          when: __cuda_verify_first.snapshot is undefined
          tags: [always]
      always:
        - name: Finish
          block:
            - name: Put the host back in service, or back on its earlier stack
              ansible.builtin.include_tasks: tasks/conclude.yml
              when: __cuda_drain_is_open | bool or (__cuda_drain_may_go_back | bool and __cuda_host_passed is undefined)
              tags: [always]
          always:
            - name: Look at a host that failed, unless the plan or the proof just has
              ansible.builtin.import_role:
                name: cudafit.stack.cuda_host
                tasks_from: last_look
              when:
                - __cuda_verify_first.snapshot is undefined
                - __cuda_host_passed is undefined
                - __cuda_plan_result.snapshot is undefined or __cuda_plan_result is not failed
              tags: [always]

            - name: Clean up
              ansible.builtin.import_role:
                name: cudafit.stack.cuda_host
                tasks_from: cleanup
              tags: [always]
