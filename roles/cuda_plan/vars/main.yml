---
__cuda_plan_wishes:
  driver: "{{ nvidia_driver_version }}"
  flavor: "{{ nvidia_driver_flavor }}"
  driver_source: "{{ nvidia_driver_source }}"
  driver_download: "{{ nvidia_driver_download | default(none) }}"
  signing_key: "{{ nvidia_driver_signing_key is truthy }}"
  toolkit: "{{ cuda_toolkit_version }}"
  components: "{{ cuda_toolkit_components }}"
  toolkit_download: "{{ cuda_toolkit_download | default(none) }}"
  cudnn: "{{ cudnn_version }}"
  cudnn_download: "{{ cudnn_download | default(none) }}"
  workloads: "{{ cudafit_workloads }}"
  gpu: "{{ cudafit_gpu | default(none) }}"
  ignore_gpus: "{{ cudafit_ignore_gpus }}"
  checksums: "{{ cudafit_checksums }}"
  cache_dir: "{{ cudafit_cache_dir }}"

__cuda_plan_actions: >-
  {{ ([cudafit_plan.driver, cudafit_plan.toolkit, cudafit_plan.cudnn] + cudafit_plan.libraries)
     | select | map(attribute="action") | reject("eq", "keep") }}

# Empty unless this very play has looked at the variables.
__cuda_plan_new_inputs: >-
  {{ [__cuda_host_found.inputs, ansible_run_tags | sort, ansible_skip_tags | sort] | to_json
     if __cudafit_may_settle is defined and __cuda_host_found.inputs is defined else "" }}
__cuda_plan_settled: "{{ __cuda_plan_result.settled and __cuda_plan_actions | length == 0 }}"

# A later play, or the same role with other variables, needs a plan of its own.
__cuda_plan_request: "{{ [ansible_play_name, __cuda_plan_wishes] | to_json | hash('sha256') }}"
