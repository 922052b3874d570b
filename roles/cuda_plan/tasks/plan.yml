---
- name: Choose a stack to install
  ansible.builtin.import_tasks: choose.yml
  vars:
    __cuda_plan_install: true

- name: Remember the plan
  ansible.builtin.set_fact:
    cudafit_plan: "{{ __cuda_plan_result.plan }}"
    __cuda_plan_summary: "{{ __cuda_plan_result.summary }}"
    __cuda_plan_answers: "{{ __cuda_plan_request }}"
    __cuda_plan_steps: "{{ __cuda_plan_result.steps }}"
    __cuda_plan_maintenance: "{{ __cuda_plan_result.maintenance }}"
    __cuda_plan_claim: "{{ __cuda_plan_new_claim | default('') }}"
