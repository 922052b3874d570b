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

    - name: Install and prove
      block:
        - name: Make the plan
          ansible.builtin.import_role:
            name: cuda_plan
          tags: [always]

        - name: Download the driver
          cuda_download:
            layer: driver
            plan: "{{ cudafit_plan }}"
            settings: "{{ __cuda_host_settings }}"
          when: cudafit_plan.driver.action != "keep" and not ansible_check_mode
          tags: [driver]

        # Beside the driver's build on a new host. Where something is replaced, nothing goes before all has arrived.
        - name: Download the toolkit
          cuda_download:
            layer: toolkit
            background: "{{ 'replace' not in __cuda_plan_actions }}"
            plan: "{{ cudafit_plan }}"
            settings: "{{ __cuda_host_settings }}"
          when: cudafit_plan.toolkit.action | default("keep") != "keep" and not ansible_check_mode
          tags: [toolkit]

        - name: Download cuDNN
          cuda_download:
            layer: cudnn
            background: "{{ 'replace' not in __cuda_plan_actions }}"
            plan: "{{ cudafit_plan }}"
            settings: "{{ __cuda_host_settings }}"
          when: cudafit_plan.cudnn.action | default("keep") != "keep" and not ansible_check_mode
          tags: [cudnn]

        - name: Set up the driver
          ansible.builtin.import_role:
            name: nvidia_driver
          tags: [driver]

        - name: Set up the toolkit
          ansible.builtin.import_role:
            name: cuda_toolkit
          tags: [toolkit]

        - name: Set up cuDNN
          ansible.builtin.import_role:
            name: cudnn
          tags: [cudnn]

        - name: Empty the download cache before the proof
          ansible.builtin.meta: flush_handlers
          tags: [always]

        - name: Prove the stack
          ansible.builtin.import_role:
            name: cuda_verify
          tags: [verify]
      always:
        - name: Clean up
          ansible.builtin.import_role:
            name: cuda_host
            tasks_from: cleanup
          tags: [always]
