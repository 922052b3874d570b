---
- name: Make the plan
  ansible.builtin.include_role:
    name: cudafit.stack.cuda_plan
    public: true
  when: __cuda_plan_request is not defined or __cuda_plan_request != __cuda_plan_answers | default("")

- name: Set up the toolkit
  become: "{{ __cuda_host_become }}"
  notify: Empty the download cache
  vars:
    __cuda_toolkit_source: "{{ cudafit_plan.toolkit.source if cudafit_plan.toolkit.action | default('keep') != 'keep' else '' }}"
  block:
    - name: Install the toolkit from packages
      cudafit.stack.pinned_packages:
        layer: toolkit
        plan: "{{ cudafit_plan }}"
        settings: "{{ __cuda_host_settings }}"
      when: __cuda_toolkit_source == "nvidia"

    - name: Install the toolkit from its runfile
      cudafit.stack.vendor_installer:
        layer: toolkit
        plan: "{{ cudafit_plan }}"
        settings: "{{ __cuda_host_settings }}"
      when: __cuda_toolkit_source == "runfile"

    - name: Install the libraries that the workloads need
      cudafit.stack.pinned_packages:
        layer: libraries
        plan: "{{ cudafit_plan }}"
        settings: "{{ __cuda_host_settings }}"
      when: cudafit_plan.libraries | rejectattr("action", "eq", "keep") | length > 0

    - name: Give shells, services and the loader this toolkit
      cudafit.stack.cuda_config:
        layer: toolkit
        files: >-
          {{ (__cuda_toolkit_files.environment if __cuda_toolkit_environment else [])
             + (__cuda_toolkit_files.loader if __cuda_toolkit_has_tree else []) }}
        plan: "{{ cudafit_plan }}"
        settings: "{{ __cuda_host_settings }}"
      when: cudafit_plan.toolkit is not none or cudafit_plan.env | length > 0
