---
- name: Make the plan
  ansible.builtin.include_role:
    name: cudafit.stack.cuda_plan
    public: true
  when: __cuda_plan_request is not defined or __cuda_plan_request != __cuda_plan_answers | default("")

- name: Take the host out of service
  ansible.builtin.include_tasks:
    file: begin.yml
    apply:
      tags: [always]
  when: __cuda_drain_needed
