---
nvidia_driver_version: "{{ nvidia_driver_branch | default('auto') }}"
nvidia_driver_flavor: auto
nvidia_driver_source: auto
nvidia_driver_accept_grid_licence: false
nvidia_driver_signing_key: {}
cuda_toolkit_version: auto
cuda_toolkit_source: auto
cuda_toolkit_components: compiler
cuda_toolkit_samples: false
cudnn_version: auto
cudafit_elixir: none
cudafit_livebook: none
cudafit_workloads: []
cudafit_ignore_gpus: []
cudafit_update: []
cudafit_rollback: auto
# The role nvidia_driver carries these out, but the plan says whether it has anything to do.
nvidia_driver_persistence_mode: "{{ nvidia_driver_persistence_mode_on | default('auto') }}"
nvidia_driver_module_options: []
nvidia_container_toolkit_version: none
