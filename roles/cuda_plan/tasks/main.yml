---
- name: Prepare the host
  ansible.builtin.import_role:
    name: cudafit.stack.cuda_host
    rolespec_validate: false

- name: Forget the result of an earlier proof
  ansible.builtin.set_fact:
    __cuda_verify_status: ""
  when: __cuda_verify_status is defined

- name: Make the plan
  become: "{{ __cuda_host_become }}"
  block:
    - name: Plan the stack
      ansible.builtin.import_tasks: plan.yml

    - name: Plan again with what the repositories offer
      ansible.builtin.include_tasks:
        file: repositories.yml
        apply:
          tags: [always]
      when: cudafit_plan.provisional or __cuda_plan_steps.values() | selectattr("install") | list | length > 0

- name: Show the plan
  ansible.builtin.debug:
    msg: "{{ __cuda_plan_summary }}"

- name: Keep the standalone Python
  ansible.builtin.import_role:
    name: cudafit.stack.cuda_host
    tasks_from: keep
