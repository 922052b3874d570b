---
- name: Prepare the host
  ansible.builtin.import_role:
    name: cudafit.stack.cuda_host
    rolespec_validate: false

- name: Make the plan
  vars:
    __cuda_plan_install: false
  block:
    - name: Choose from the catalog
      ansible.builtin.import_tasks: choose.yml

    - name: Remember that forecast
      ansible.builtin.set_fact:
        __cuda_plan_forecast: "{{ __cuda_plan_result }}"

    # In check mode the indexes go to a temporary folder. If they cannot be read, the plan stays provisional.
    - name: Read what the repositories offer
      cudafit.stack.cuda_repository_info:
        plan: "{{ __cuda_plan_forecast.plan }}"
        wishes: "{{ __cuda_plan_wishes }}"
        snapshot: "{{ __cuda_plan_forecast.snapshot }}"
        settings: "{{ __cuda_host_settings }}"
      check_mode: true
      register: __cuda_plan_offers
      failed_when: false
      when: __cuda_plan_forecast.plan.provisional and cudafit_os is undefined and cudafit_bundle is falsy
      tags: [repositories]

    - name: Read what the bundle holds
      cudafit.stack.cuda_bundle:
        state: chosen
        settings: "{{ __cuda_host_settings }}"
        host: "{{ __cuda_plan_host }}"
      register: __cuda_plan_kit
      when:
        - cudafit_os is undefined and cudafit_bundle is truthy
        - __cuda_plan_forecast.plan.provisional
          or __cuda_plan_forecast.plan.project.action | default("") in __cuda_plan_filling

    - name: Choose again from what they offer
      ansible.builtin.import_tasks: choose.yml
      vars:
        __cuda_plan_snapshot: "{{ __cuda_plan_forecast.snapshot }}"
        __cuda_plan_available: "{{ __cuda_plan_on_offer }}"
      when: __cuda_plan_on_offer is not none

- name: Remember the plan
  vars:
    __cuda_plan_last: "{{ __cuda_plan_result if __cuda_plan_result.plan is defined else __cuda_plan_forecast }}"
  ansible.builtin.set_fact:
    __cuda_plan_preview:
      variables: "{{ __cuda_plan_last.plan.variables }}"
      provisional: "{{ __cuda_plan_last.plan.provisional }}"
      summary: "{{ [__cuda_plan_last.summary, __cuda_plan_offers.msg | default('')] | select | join('\n\n') }}"
      arguments: >-
        {{ __cuda_plan_wishes | combine({"os": cudafit_os | default(none),
                                         "snapshot": __cuda_plan_forecast.snapshot | default(none),
                                         "available": __cuda_plan_on_offer}) }}

- name: Show the plan
  ansible.builtin.debug:
    msg: "{{ __cuda_plan_preview.summary }}"
