---
- name: Start the services again, and decide what becomes of the host
  cudafit.stack.cuda_maintenance:
    state: concluded
    status: "{{ __cuda_verify_status | default('') }}"
    may_go_back: "{{ __cuda_drain_can_go_back | default(false) }}"
    went_back: "{{ __cuda_drain_went_back | default(false) }}"
    tasks: "{{ cudafit_resume_tasks is truthy }}"
    settings: "{{ __cuda_host_settings }}"
  become: "{{ __cuda_host_become }}"
  register: __cuda_drain_host

- name: Remember that this has been decided
  ansible.builtin.set_fact:
    __cuda_drain_begun: false
    cudafit_status: "{{ __cuda_drain_host.status | default(omit) }}"

- name: Run your tasks that resume the host
  ansible.builtin.include_tasks:
    file: "{{ cudafit_resume_tasks | expanduser | realpath }}"
    apply:
      tags: [always]
  when: __cuda_drain_host.resume | default(false) and __cuda_drain_host.tasks

- name: Resume the node, or tell the scheduler why not
  ansible.builtin.include_tasks:
    file: "{{ 'slurm' if __cuda_drain_host.scheduler == 'slurm' else 'kubernetes' }}.yml"
    apply:
      tags: [always]
  vars:
    __cuda_drain_state: "{{ 'resumed' if __cuda_drain_host.resume else 'drained' }}"
  when: __cuda_drain_host.scheduler | default("") != ""

- name: Note on the host that it is back in service
  cudafit.stack.cuda_maintenance:
    state: closed
    settings: "{{ __cuda_host_settings }}"
  become: "{{ __cuda_host_become }}"
  when: __cuda_drain_host.resume | default(false)
