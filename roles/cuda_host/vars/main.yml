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
  claim: "{{ __cuda_plan_claim | default('') }}"
__cuda_host_access: "{{ 'read-only' if cuda_host_read_only | bool else 'root' }}"
