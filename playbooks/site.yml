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
    __cudafit_may_settle: true
    # On a new host, the driver's task starts the other layers' downloads as its module begins to build.
    __cudafit_head_start: "{{ cudafit_plan.driver.action == 'install' and 'replace' not in __cuda_plan_actions }}"
    __cudafit_later_tags: [toolkit, cudnn, verify]
    __cudafit_meanwhile: >-
      {{ __cudafit_later_tags | intersect(__cudafit_later_tags if "all" in ansible_run_tags else ansible_run_tags)
         | difference(ansible_skip_tags) | map("replace", "verify", "proof") if __cudafit_head_start else [] }}
  tasks:
    # max_fail_percentage would also stop the other hosts of the batch, half way through their installation.
    - name: Start no further batch after too many failures
      ansible.builtin.meta: end_play
      when: ansible_play_hosts_all | length - ansible_play_hosts | length > cudafit_max_failures | default(0) | int
      tags: [always]

    - name: Install and prove
      block:
        - name: Make the plan
          ansible.builtin.import_role:
            name: cudafit.stack.cuda_plan
          tags: [always]

        - name: Set up each layer, and prove the stack
          ansible.builtin.include_tasks: tasks/layers.yml
          when: not __cuda_plan_settled
          tags: [always]

        - name: Prove a stack that nothing has touched since the last run
          ansible.builtin.import_role:
            name: cudafit.stack.cuda_verify
            tasks_from: repeat
          when: __cuda_plan_settled
          tags: [always]
      always:
        - name: Clean up
          ansible.builtin.import_role:
            name: cudafit.stack.cuda_host
            tasks_from: cleanup
          tags: [always]
