---
__cuda_host_settings:
  mirror: "{{ cudafit_mirror }}"
  pip_index: "{{ cudafit_pip_index }}"
  proxy: "{{ cudafit_proxy }}"
  checksums: "{{ cudafit_checksums }}"
  signing_keys: "{{ cudafit_signing_keys }}"
  add_repositories: "{{ cudafit_add_repositories | bool }}"
  cache_dir: "{{ cudafit_cache_dir }}"
  wait_seconds: "{{ cudafit_wait_seconds }}"
  bundle: "{{ __cuda_host_bundle }}"
  claim: "{{ __cuda_plan_claim | default('') }}"
# realpath starts from the working directory, where a module would start from the playbook's folder.
__cuda_host_bundle: >-
  {{ cudafit_bundle | string | expanduser | realpath
     if cudafit_bundle and not __cuda_host_makes_bundle | default(false) else "" }}
__cuda_host_access: "{{ 'read-only' if cuda_host_read_only | bool else 'root' }}"

# A later play, or a role with other variables, may name another project or none.
__cuda_host_question: "{{ [ansible_play_name, cudafit_project | default(none), cudafit_workloads | default([])] }}"
__cuda_host_reading: >-
  {{ __cuda_host_read.answer if (__cuda_host_read | default({})).get("question") == __cuda_host_question else {} }}
__cuda_host_project: "{{ __cuda_host_reading.get('project', {}) }}"
__cuda_host_workloads: "{{ __cuda_host_reading.get('workloads', cudafit_workloads | default([])) }}"
