---
- name: Decide what becomes of the host
  ansible.builtin.import_role:
    name: cudafit.stack.cuda_drain
    tasks_from: conclude
    rolespec_validate: false
  vars:
    __cuda_drain_can_go_back: "{{ __cuda_drain_may_go_back }}"
  tags: [always]

- name: Note that the host goes back, and that no further batch may start
  ansible.builtin.set_fact:
    __cuda_drain_went_back: true
  when: __cuda_drain_host.go_back
  tags: [always]

- name: Go back to the stack that last passed
  when: __cuda_drain_went_back is defined
  block:
    - name: Plan and install the earlier stack
      ansible.builtin.import_tasks: install.yml
      vars:
        __cuda_plan_go_back: true

    # A host that has failed runs no handlers.
    - name: Empty the download cache
      cudafit.stack.cuda_download:
        state: absent
        settings: "{{ __cuda_host_settings }}"
      tags: [always]

    - name: Prove the earlier stack
      ansible.builtin.import_role:
        name: cudafit.stack.cuda_verify
        rolespec_validate: false
      tags: [verify]
  always:
    - name: Decide what becomes of the host now
      ansible.builtin.include_role:
        name: cudafit.stack.cuda_drain
        tasks_from: conclude
        rolespec_validate: false
        apply:
          tags: [always]
      tags: [always]
