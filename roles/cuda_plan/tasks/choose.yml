---
# module_defaults would be shorter, but inside a collection it does not match a short name.
- name: Choose versions that fit
  cudafit.stack.cuda_plan:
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
    snapshot: "{{ __cuda_plan_snapshot | default(none) }}"
    os: "{{ cudafit_os | default(none) }}"
    inputs: "{{ __cuda_plan_new_inputs }}"
    install: "{{ __cuda_plan_install }}"
  register: __cuda_plan_result
