---
# A package manager cannot try what is not on the host, and a dry run copies nothing there.
- name: Plan with what the bundle holds
  ansible.builtin.import_tasks: plan.yml
  vars:
    __cuda_plan_available: "{{ __cuda_plan_kit.available }}"

- name: End the dry run with that plan
  ansible.builtin.set_fact:
    __cuda_plan_steps: >-
      {{ dict(__cuda_plan_steps | zip([{"install": none, "activate": false}] * __cuda_plan_steps | length)) }}
  changed_when: __cuda_plan_result.steps.values() | selectattr("activate") | list | length > 0
