---
- name: Wait for the host and find out what can be installed
  cudafit.stack.cuda_repository_info:
    plan: "{{ cudafit_plan }}"
    wishes: "{{ __cuda_plan_wishes | combine({'install': true}) }}"
    snapshot: "{{ __cuda_plan_result.snapshot }}"
    container_toolkit: "{{ nvidia_container_toolkit_version }}"
    settings: "{{ __cuda_host_settings }}"
  register: __cuda_plan_repositories

- name: Plan the stack as the host is now
  ansible.builtin.import_tasks: plan.yml
  vars:
    __cuda_plan_available: "{{ __cuda_plan_repositories.available }}"
    __cuda_plan_new_claim: "{{ __cuda_plan_repositories.claim }}"
