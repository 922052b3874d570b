---
# What commit f45248d offered. Nothing may be taken out of it.
playbooks: [doctor, plan, require_hosts, site, uninstall, verify]
roles: [cuda_host, cuda_plan, cuda_toolkit, cuda_verify, cudnn, nvidia_driver]
modules:
  cuda_config:
    options: [layer, files, plan, settings, job]
    returns: [notes]
  cuda_device_check:
    options: [launch, expected, commands, python, user, toolkit, timeout, ignore_gpus]
    returns: [gpus, versions, commands, verdict, findings]
  cuda_download:
    options: [layer, state, signing_key, background, plan, settings, job]
    returns: [notes]
  cuda_group_plan:
    options: [hosts, groups]
    returns: [stacks, summary]
  cuda_host_info:
    options: [user, python_paths, disk_paths, timeout, src]
    returns: [snapshot, findings]
  cuda_pairing:
    options: [snapshot, workloads, found_frameworks, user, python_paths, gpu, ignore_gpus, toolkit, cudnn, driver_source]
    returns: [verdict, findings, summary, snapshot, cupy, image_build]
  cuda_plan:
    options: [snapshot, driver, flavor, driver_source, toolkit, components, cudnn, workloads, gpu, os, ignore_gpus, driver_download,
      toolkit_download, cudnn_download, checksums, available, user, cache_dir, inputs, install, signing_key]
    returns: [plan, findings, summary, settled, clash, alternatives, snapshot]
  cuda_proof_env:
    options: [cupy, plan, settings, job]
    returns: [notes]
  cuda_repository_info:
    options: [plan, settings, job]
    returns: [available, claim]
  cuda_uninstall:
    options: [layers, plan, settings, job]
    returns: [whole, notes]
  cuda_verify_command:
    options: [proof, pairing, cudnn, commands, inputs]
    returns: [path, findings]
  cudnn_check:
    options: [version, gpus, python, user, toolkit, timeout, ignore_gpus]
    returns: [gpus, verdict, findings]
  gemm_benchmark:
    options: [seconds, size, min_share, min_tflops, gpus, python, user, toolkit, timeout, ignore_gpus]
    returns: [gpus, complete, verdict, findings]
  nvidia_kernel_module:
    options: [files, controller_boot_id, plan, settings, job]
    returns: [reboot_required, reboot_reason, reboot_obstacle]
  pinned_packages:
    options: [layer, version, signing_key, meanwhile, plan, settings, job]
    returns: [notes]
  vendor_installer:
    options: [layer, signing_key, meanwhile, plan, settings, job]
    returns: [notes]
variables: [cuda_host_read_only, cuda_toolkit_components, cuda_toolkit_download, cuda_toolkit_version, cuda_verify_commands,
  cuda_verify_min_share, cuda_verify_min_tflops, cuda_verify_seconds, cuda_verify_size, cuda_verify_timeout, cuda_verify_user,
  cudafit_add_repositories, cudafit_allow_reboot, cudafit_batch, cudafit_cache_dir, cudafit_checksums, cudafit_gpu, cudafit_hosts,
  cudafit_ignore_gpus, cudafit_max_failures, cudafit_mirror, cudafit_os, cudafit_pip_index, cudafit_probe_timeout, cudafit_proxy,
  cudafit_python_paths, cudafit_report_dir, cudafit_signing_keys, cudafit_snapshot, cudafit_uninstall_layers, cudafit_wait_seconds,
  cudafit_workloads, cudnn_download, cudnn_version, nvidia_container_toolkit_version, nvidia_driver_download, nvidia_driver_flavor,
  nvidia_driver_module_options, nvidia_driver_persistence_mode, nvidia_driver_signing_key, nvidia_driver_source, nvidia_driver_version]
finding_codes: [apt-source, bad-setting, bad-snapshot, checksum, command-failed, commands-skipped, compile-failed, cublas-error,
  cuda-error, cudnn-cuda, cudnn-error, cudnn-gpu, cudnn-overridden, cupy-conflict, disk-space, download-failed, driver-dropped-gpu,
  driver-error, driver-init, driver-missing, driver-not-ours, driver-too-old, end-of-life, fabric-manager, gemm-library,
  glibc-too-old, gpu-access, gpu-busy, gpu-crash, gpu-ecc, gpu-fault, gpu-hang, gpu-hidden, gpu-in-use, gpu-memory, gpu-missing,
  gpu-outlier, gpu-slow, gpu-throttled, gpu-unavailable, host-busy, host-memory, install-failed, kernel-compiler, kernel-unsupported,
  libcuda-compat, libcuda-stub, library-missing, library-shadowed, mig-empty, module-flavor, module-mismatch, module-not-built,
  module-not-loaded, nan-result, newer-than-catalog, no-cudnn, no-gpu, no-hosts, no-kernel, no-kernel-image, no-python,
  no-sudo, no-user, not-reached, nouveau, package-conflict, pcie-link, peak-unknown, pin-overridden, proof-environment,
  ptx-jit, ptx-rejected, reboot-required, repository-unreachable, secure-boot, signing-key, state-unreadable, task-failed,
  toolkit-compiler, toolkit-dropped-gpu, toolkit-mixed, toolkit-off-path, toolkit-overridden, toolkit-predates-gpu, unfinished,
  unknown-variable, unknown-version, unknown-workload, unreachable, unsafe-transaction, unsupported-os, version-drift,
  version-unavailable, wishes-clash, workload-cuda, workload-cudnn, workload-driver, workload-env, workload-gpu, workload-library,
  wrong-result, wsl-linux-driver, wsl1]
