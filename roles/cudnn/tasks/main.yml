---
- name: Make the plan
  ansible.builtin.include_role:
    name: cudafit.stack.cuda_plan
    public: true
  when: __cuda_plan_request is not defined or __cuda_plan_request != __cuda_plan_answers | default("")

- name: Set up cuDNN
  become: "{{ __cuda_host_become }}"
  notify: Empty the download cache
  when: cudafit_plan.cudnn is not none
  block:
    - name: Install cuDNN from packages
      cudafit.stack.pinned_packages:
        layer: cudnn
        plan: "{{ cudafit_plan }}"
        settings: "{{ __cuda_host_settings }}"
      when: cudafit_plan.cudnn.action != "keep" and cudafit_plan.cudnn.source == "nvidia"

    - name: Install cuDNN from its archive
      cudafit.stack.vendor_installer:
        layer: cudnn
        plan: "{{ cudafit_plan }}"
        settings: "{{ __cuda_host_settings }}"
      when: cudafit_plan.cudnn.action != "keep" and cudafit_plan.cudnn.source == "archive"

    - name: Give the compiler and the loader this cuDNN
      cudafit.stack.cuda_config:
        layer: cudnn
        files:
          - path: /etc/ld.so.conf.d/00-cudafit-cudnn.conf
            content: "{{ lookup('ansible.builtin.template', 'loader.conf.j2') }}"
        plan: "{{ cudafit_plan }}"
        settings: "{{ __cuda_host_settings }}"
