---
- name: Prepare the host
  ansible.builtin.import_role:
    name: cuda_host

- name: Make the plan
  module_defaults:
    cuda_plan: "{{ __cuda_plan_wishes }}"
  block:
    - name: Choose versions that fit
      cuda_plan:
        os: "{{ cudafit_os | default(none) }}"
        user: "{{ __cuda_host_user }}"
      register: __cuda_plan_forecast

    # In check mode the indexes go to a temporary folder. If they cannot be read, the plan stays provisional.
    - name: Read what the repositories offer
      cuda_repository_info:
        plan: "{{ __cuda_plan_forecast.plan }}"
        settings: "{{ __cuda_host_settings }}"
      check_mode: true
      register: __cuda_plan_offers
      failed_when: false
      when: __cuda_plan_forecast.plan.provisional and cudafit_os is undefined
      tags: [repositories]

    - name: Choose again from what they offer
      cuda_plan:
        snapshot: "{{ __cuda_plan_forecast.snapshot }}"
        available: "{{ __cuda_plan_offers.available }}"
      register: __cuda_plan_exact
      when: __cuda_plan_offers.available is defined

- name: Remember the plan
  vars:
    __cuda_plan_last: "{{ __cuda_plan_exact if __cuda_plan_exact.plan is defined else __cuda_plan_forecast }}"
  ansible.builtin.set_fact:
    __cuda_plan_preview:
      variables: "{{ __cuda_plan_last.plan.variables }}"
      provisional: "{{ __cuda_plan_last.plan.provisional }}"
      summary: "{{ [__cuda_plan_last.summary, __cuda_plan_offers.msg | default('')] | select | join('\n\n') }}"
      arguments: >-
        {{ __cuda_plan_wishes | combine({"os": cudafit_os | default(none),
                                         "snapshot": __cuda_plan_forecast.snapshot | default(none),
                                         "available": __cuda_plan_offers.available | default(none)}) }}

- name: Show the plan
  ansible.builtin.debug:
    msg: "{{ __cuda_plan_preview.summary }}"
