---
- name: Choose versions that fit
  cuda_plan:
    driver: "{{ __cuda_plan_wishes.driver }}"
    flavor: "{{ __cuda_plan_wishes.flavor }}"
    driver_source: "{{ __cuda_plan_wishes.driver_source }}"
    driver_download: "{{ __cuda_plan_wishes.driver_download }}"
    signing_key: "{{ __cuda_plan_wishes.signing_key }}"
    toolkit: "{{ __cuda_plan_wishes.toolkit }}"
    components: "{{ __cuda_plan_wishes.components }}"
    toolkit_download: "{{ __cuda_plan_wishes.toolkit_download }}"
    cudnn: "{{ __cuda_plan_wishes.cudnn }}"
    cudnn_download: "{{ __cuda_plan_wishes.cudnn_download }}"
    workloads: "{{ __cuda_plan_wishes.workloads }}"
    gpu: "{{ __cuda_plan_wishes.gpu }}"
    ignore_gpus: "{{ __cuda_plan_wishes.ignore_gpus }}"
    checksums: "{{ __cuda_plan_wishes.checksums }}"
    cache_dir: "{{ __cuda_plan_wishes.cache_dir }}"
    user: "{{ __cuda_host_user }}"
    available: "{{ __cuda_plan_available | default(none) }}"
    install: true
  register: __cuda_plan_result

- name: Remember the plan
  ansible.builtin.set_fact:
    cudafit_plan: "{{ __cuda_plan_result.plan }}"
    __cuda_plan_summary: "{{ __cuda_plan_result.summary }}"
    __cuda_plan_answers: "{{ __cuda_plan_request }}"
    __cuda_plan_claim: "{{ __cuda_plan_new_claim | default('') }}"
