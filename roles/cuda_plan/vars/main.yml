---
__cuda_plan_wishes:
  driver: "{{ nvidia_driver_version }}"
  flavor: "{{ nvidia_driver_flavor }}"
  driver_source: "{{ nvidia_driver_source }}"
  driver_download: "{{ nvidia_driver_download | default(none) }}"
  grid_licence: "{{ nvidia_driver_accept_grid_licence }}"
  signing_key: "{{ nvidia_driver_signing_key is truthy }}"
  toolkit: "{{ cuda_toolkit_version }}"
  toolkit_source: "{{ cuda_toolkit_source }}"
  components: "{{ cuda_toolkit_components }}"
  toolkit_download: "{{ cuda_toolkit_download | default(none) }}"
  cudnn: "{{ cudnn_version }}"
  cudnn_download: "{{ cudnn_download | default(none) }}"
  workloads: "{{ __cuda_host_workloads }}"
  update: "{{ cudafit_update }}"
  rollback: "{{ cudafit_rollback }}"
  go_back: "{{ __cuda_plan_go_back | default(false) }}"
  from_project: "{{ __cuda_host_reading.get('from_project') }}"
  elixir: "{{ cudafit_elixir }}"
  livebook: "{{ cudafit_livebook }}"
  samples: "{{ cuda_toolkit_samples }}"
  gpu: "{{ cudafit_gpu | default(none) }}"
  ignore_gpus: "{{ cudafit_ignore_gpus }}"
  checksums: "{{ cudafit_checksums }}"
  cache_dir: "{{ cudafit_cache_dir }}"

__cuda_plan_setup:
  persistence_mode: "{{ nvidia_driver_persistence_mode }}"
  module_options: "{{ nvidia_driver_module_options }}"
  module_params: "{{ nvidia_driver_module_params | default('', true) }}"
  container_toolkit: "{{ nvidia_container_toolkit_version }}"
  add_repositories: "{{ cudafit_add_repositories | bool }}"

# The role cuda_verify gives cuda_verify_seconds a default, so it is defined where that role follows.
__cuda_plan_proves: >-
  {{ cuda_verify_seconds is defined and ansible_run_tags | intersect(["all", "verify"]) | length > 0
     and "verify" not in ansible_skip_tags }}
__cuda_plan_proof:
  commands: "{{ cuda_verify_commands | default([]) is truthy }}"
  min_share: "{{ cuda_verify_min_share | default(0) }}"
  min_tflops: "{{ cuda_verify_min_tflops | default({}) }}"

# A later play, or the same role with other variables, needs a plan of its own.
__cuda_plan_request: >-
  {{ [ansible_play_name, __cuda_host_question, __cuda_plan_wishes, __cuda_plan_setup] | to_json | hash('sha256') }}

# The actions for which PlannedProject.needs_packages holds.
__cuda_plan_filling: [install, replace]
__cuda_plan_installs: >-
  {{ cudafit_plan.provisional or __cuda_plan_steps.values() | selectattr("install") | list | length > 0
     or (cudafit_bundle is truthy and cudafit_plan.project.action | default("") in __cuda_plan_filling) }}
__cuda_plan_activates: "{{ __cuda_plan_steps.values() | selectattr('activate') | list | length > 0 }}"
__cuda_plan_host:
  snapshot: "{{ __cuda_plan_result.snapshot }}"
  wishes: "{{ __cuda_plan_wishes }}"
  project: "{{ lookup('cudafit.stack.project_environment', 'project') }}"
__cuda_plan_on_offer: "{{ __cuda_plan_kit.available | default(__cuda_plan_offers.available) | default(none) }}"
