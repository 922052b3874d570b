---
- name: Make the plan
  ansible.builtin.import_role:
    name: cudafit.stack.cuda_plan
    rolespec_validate: false
  tags: [always]

- name: Download what is missing
  module_defaults:
    group/cudafit.stack.steps:
      plan: "{{ cudafit_plan }}"
      settings: "{{ __cuda_host_settings }}"
  block:
    - name: Download the driver
      cudafit.stack.cuda_download:
        layer: driver
        signing_key: "{{ nvidia_driver_signing_key }}"
        drained_later: "{{ __cuda_drain_wanted }}"
      when: __cuda_plan_steps.driver.install is truthy and not ansible_check_mode
      tags: [driver]

    - name: Download the toolkit
      cudafit.stack.cuda_download:
        layer: toolkit
        background: "{{ __cuda_plan_steps.toolkit.background }}"
        drained_later: "{{ __cuda_drain_wanted }}"
      when: __cuda_plan_steps.toolkit.install is truthy and not ansible_check_mode
      tags: [toolkit]

    - name: Download cuDNN
      cudafit.stack.cuda_download:
        layer: cudnn
        background: "{{ __cuda_plan_steps.cudnn.background }}"
        drained_later: "{{ __cuda_drain_wanted }}"
      when: __cuda_plan_steps.cudnn.install is truthy and not ansible_check_mode
      tags: [cudnn]

- name: Take the host out of service, if it will be disturbed
  ansible.builtin.import_role:
    name: cudafit.stack.cuda_drain
    rolespec_validate: false
  tags: [always]

- name: Set up the driver
  ansible.builtin.import_role:
    name: cudafit.stack.nvidia_driver
  tags: [driver]

- name: Set up the toolkit
  ansible.builtin.import_role:
    name: cudafit.stack.cuda_toolkit
  tags: [toolkit]

- name: Set up cuDNN
  ansible.builtin.import_role:
    name: cudafit.stack.cudnn
  tags: [cudnn]

- name: Set up NVIDIA's samples
  ansible.builtin.import_role:
    name: cudafit.stack.cuda_samples
    rolespec_validate: false
  tags: [samples, toolkit]

- name: Set up Erlang and Elixir
  ansible.builtin.import_role:
    name: cudafit.stack.cuda_elixir
    rolespec_validate: false
  tags: [elixir]

- name: Set up Livebook
  ansible.builtin.import_role:
    name: cudafit.stack.cuda_livebook
    rolespec_validate: false
  tags: [livebook]

- name: Set up the project's environment
  ansible.builtin.import_role:
    name: cudafit.stack.cuda_project_env
    rolespec_validate: false
  tags: [project]
