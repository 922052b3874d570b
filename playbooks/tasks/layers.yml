---
# Where something is replaced, nothing goes before all has arrived.
- name: Download the driver
  cudafit.stack.cuda_download:
    layer: driver
    signing_key: "{{ nvidia_driver_signing_key }}"
    plan: "{{ cudafit_plan }}"
    settings: "{{ __cuda_host_settings }}"
  when:
    - cudafit_plan.driver.action != "keep" and not ansible_check_mode
    - not __cudafit_head_start or nvidia_driver_signing_key is truthy
  tags: [driver]

- name: Download the toolkit
  cudafit.stack.cuda_download:
    layer: toolkit
    background: "{{ 'replace' not in __cuda_plan_actions }}"
    plan: "{{ cudafit_plan }}"
    settings: "{{ __cuda_host_settings }}"
  when: cudafit_plan.toolkit.action | default("keep") != "keep" and not __cudafit_head_start and not ansible_check_mode
  tags: [toolkit]

- name: Download cuDNN
  cudafit.stack.cuda_download:
    layer: cudnn
    background: "{{ 'replace' not in __cuda_plan_actions }}"
    plan: "{{ cudafit_plan }}"
    settings: "{{ __cuda_host_settings }}"
  when: cudafit_plan.cudnn.action | default("keep") != "keep" and not __cudafit_head_start and not ansible_check_mode
  tags: [cudnn]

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

- name: Empty the download cache before the proof
  ansible.builtin.meta: flush_handlers
  tags: [always]

- name: Prove the stack
  ansible.builtin.import_role:
    name: cudafit.stack.cuda_verify
  tags: [verify]
