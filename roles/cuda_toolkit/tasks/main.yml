---
- name: Make the plan
  ansible.builtin.include_role:
    name: cudafit.stack.cuda_plan
    public: true
  when: __cuda_plan_request is not defined or __cuda_plan_request != __cuda_plan_answers | default("")

- name: Set up the toolkit
  become: "{{ __cuda_host_become }}"
  notify: Empty the download cache
  module_defaults:
    group/cudafit.stack.steps:
      plan: "{{ cudafit_plan }}"
      settings: "{{ __cuda_host_settings }}"
  block:
    - name: Install the toolkit from packages
      cudafit.stack.pinned_packages:
        layer: toolkit
      when: __cuda_plan_steps.toolkit.install == "packages"

    - name: Install the toolkit from its runfile
      cudafit.stack.vendor_installer:
        layer: toolkit
      when: __cuda_plan_steps.toolkit.install == "file"

    - name: Install the libraries that the workloads need
      cudafit.stack.pinned_packages:
        layer: libraries
      when: __cuda_plan_steps.libraries.install == "packages"

    - name: Give shells, services and the loader this toolkit
      cudafit.stack.cuda_config:
        layer: toolkit
        files: "{{ __cuda_plan_steps.toolkit.files }}"
      when: __cuda_plan_steps.toolkit.activate
