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

    - name: Bring the bundle, unless there is nothing to do
      ansible.builtin.include_tasks:
        file: deliver.yml
        apply:
          tags: [always]
      when: cudafit_bundle is truthy and (__cuda_plan_installs or __cuda_plan_activates)

    - name: Plan again with what the repositories offer
      ansible.builtin.include_tasks:
        file: "{{ 'dry_run_from_bundle' if cudafit_bundle and ansible_check_mode else 'repositories' }}.yml"
        apply:
          tags: [always]
      when: __cuda_plan_installs

- name: Show the plan
  ansible.builtin.debug:
    msg: "{{ __cuda_plan_summary }}"

- name: Keep the standalone Python
  ansible.builtin.import_role:
    name: cudafit.stack.cuda_host
    tasks_from: keep
