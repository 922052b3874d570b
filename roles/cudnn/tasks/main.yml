---
- name: Make the plan
  ansible.builtin.include_role:
    name: cudafit.stack.cuda_plan
    public: true
  when: __cuda_plan_request is not defined or __cuda_plan_request != __cuda_plan_answers | default("")

- name: Set up cuDNN
  become: "{{ __cuda_host_become }}"
  notify: Empty the download cache
  module_defaults:
    group/cudafit.stack.steps:
      plan: "{{ cudafit_plan }}"
      settings: "{{ __cuda_host_settings }}"
  block:
    - name: Install cuDNN from packages
      cudafit.stack.pinned_packages:
        layer: cudnn
      when: __cuda_plan_steps.cudnn.install == "packages"

    - name: Install cuDNN from its archive
      cudafit.stack.vendor_installer:
        layer: cudnn
      when: __cuda_plan_steps.cudnn.install == "file"

    - name: Give the compiler and the loader this cuDNN
      cudafit.stack.cuda_config:
        layer: cudnn
        files: "{{ __cuda_plan_steps.cudnn.files }}"
      when: __cuda_plan_steps.cudnn.activate
