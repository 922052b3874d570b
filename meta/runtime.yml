---
requires_ansible: ">=2.19.0"
action_groups:
  # The modules that take `plan` and `settings`.
  steps:
    - cuda_collect
    - cuda_config
    - cuda_download
    - cuda_elixir
    - cuda_livebook
    - cuda_maintenance
    - cuda_nx_build
    - cuda_project_env
    - cuda_proof_env
    - cuda_repository_info
    - cuda_samples
    - cuda_uninstall
    - nvidia_kernel_module
    - pinned_packages
    - vendor_installer
plugin_routing:
  # These may take long, so the action cuda_step runs them apart from the connection and shows their progress.
  modules:
    cuda_collect:
      action_plugin: cudafit.stack.cuda_step
    cuda_config:
      action_plugin: cudafit.stack.cuda_step
    cuda_download:
      action_plugin: cudafit.stack.cuda_step
    cuda_drain:
      action_plugin: cudafit.stack.cuda_step
    cuda_elixir:
      action_plugin: cudafit.stack.cuda_step
    cuda_livebook:
      action_plugin: cudafit.stack.cuda_step
    cuda_maintenance:
      action_plugin: cudafit.stack.cuda_step
    cuda_nx_build:
      action_plugin: cudafit.stack.cuda_step
    cuda_project_env:
      action_plugin: cudafit.stack.cuda_step
    cuda_proof_env:
      action_plugin: cudafit.stack.cuda_step
    cuda_repository_info:
      action_plugin: cudafit.stack.cuda_step
    cuda_samples:
      action_plugin: cudafit.stack.cuda_step
    cuda_uninstall:
      action_plugin: cudafit.stack.cuda_step
    nvidia_kernel_module:
      action_plugin: cudafit.stack.cuda_step
    pinned_packages:
      action_plugin: cudafit.stack.cuda_step
    vendor_installer:
      action_plugin: cudafit.stack.cuda_step
