---
- name: Make the plan
  ansible.builtin.include_role:
    name: cudafit.stack.cuda_plan
    public: true
  when: __cuda_plan_request is not defined or __cuda_plan_request != __cuda_plan_answers | default("")

- name: Set up the driver
  become: "{{ __cuda_host_become }}"
  notify: Empty the download cache
  module_defaults:
    group/cudafit.stack.steps:
      plan: "{{ cudafit_plan }}"
      settings: "{{ __cuda_host_settings }}"
  block:
    - name: Install the NVIDIA Container Toolkit
      cudafit.stack.pinned_packages:
        layer: container_toolkit
        version: "{{ nvidia_container_toolkit_version }}"
      when: __cuda_plan_steps.container_toolkit.activate

    - name: Install the driver from packages
      cudafit.stack.pinned_packages:
        layer: driver
        signing_key: "{{ nvidia_driver_signing_key }}"
      when: __cuda_plan_steps.driver.install == "packages"

    - name: Install the driver from its runfile
      cudafit.stack.vendor_installer:
        layer: driver
        signing_key: "{{ nvidia_driver_signing_key }}"
      when: __cuda_plan_steps.driver.install == "file"

    - name: Get the driver running
      ansible.builtin.import_tasks: module.yml

    - name: Reboot, or say why a reboot is needed
      ansible.builtin.include_tasks:
        file: reboot.yml
        apply:
          tags: [always]
      when: cudafit_reboot_required
