---
cuda_host_read_only: false
cudafit_mirror: ""
cudafit_bundle: ""
cudafit_pip_index: ""
cudafit_proxy: "{{ proxy_env | default({}) }}"
cudafit_checksums: {}
cudafit_signing_keys: {}
cudafit_add_repositories: "{{ nvidia_driver_add_repos | default(true) }}"
cudafit_cache_dir: /var/cache/cudafit
cudafit_wait_seconds: 600
