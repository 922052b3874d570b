---
- name: Prepare the host
  ansible.builtin.import_role:
    name: cudafit.stack.cuda_host
    rolespec_validate: false

- name: Make this kind of host's part of the bundle
  become: "{{ __cuda_host_become }}"
  module_defaults:
    cudafit.stack.cuda_collect:
      plan: "{{ __cuda_plan_result.plan | default({}) }}"
      snapshot: "{{ __cuda_plan_result.snapshot | default({}) }}"
      wishes: "{{ __cuda_plan_wishes | combine({'install': true}) }}"
      container_toolkit: "{{ nvidia_container_toolkit_version }}"
      project: "{{ lookup('cudafit.stack.project_environment', 'project') }}"
      settings: "{{ __cuda_host_settings }}"
  block:
    - name: Choose from the catalog
      ansible.builtin.import_tasks: choose.yml
      vars:
        __cuda_plan_install: true

    - name: Find out which hosts need the same files
      cudafit.stack.cuda_collect:
        state: named
      register: __cuda_plan_kind

    - name: Let the first of them download for all
      when: >-
        inventory_hostname == ansible_play_hosts | map("extract", hostvars)
        | selectattr("__cuda_plan_kind.name", "eq", __cuda_plan_kind.name) | map(attribute="inventory_hostname") | first
      block:
        - name: Remember to remove the files from the host
          ansible.builtin.set_fact:
            __cuda_host_kit: {wanted: true}

        - name: Download all that the plan needs
          cudafit.stack.cuda_collect:
            contents: "{{ lookup('cudafit.stack.project_environment', 'contents') }}"
          register: __cuda_plan_collected

        - name: Store it in the bundle
          cudafit.stack.cuda_bundle:
            state: stored
            settings:
              bundle: "{{ cudafit_bundle | string | expanduser | realpath }}"
            collected: "{{ __cuda_plan_collected }}"
          throttle: 1

        - name: Say what the bundle holds
          ansible.builtin.debug:
            msg: >-
              {{ [__cuda_plan_collected.summary] + __cuda_plan_collected.findings | map(attribute="message") | list }}
