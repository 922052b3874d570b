---
# verify.yml judges the host as it is, whatever an earlier play planned.
__cuda_verify_plan: "{{ cudafit_plan | default({}) if __cuda_verify_follows_plan | default(true) else {} }}"
__cuda_verify_reboot: "{{ __nvidia_driver_module | default({}) }}"
__cuda_verify_reboot_hint: >-
  {{ '. ' ~ __cuda_verify_reboot.reboot_obstacle if __cuda_verify_reboot.reboot_obstacle | default('')
     else ', or set cudafit_allow_reboot: true.' }}
__cuda_verify_project: "{{ __cuda_verify_found.project | default({}) }}"
# Only its own user runs a project's code, unless another one was named for the proof.
__cuda_verify_as_project: >-
  {{ __cuda_verify_project.path | default("") is truthy and cuda_verify_user in ["", __cuda_host_user] }}
__cuda_verify_arguments:
  project_environment: "{{ __cuda_verify_project.path | default(none) }}"
  proof:
    user: "{{ __cuda_verify_project.user if __cuda_verify_as_project else cuda_verify_user }}"
    seconds: "{{ cuda_verify_seconds }}"
    size: "{{ cuda_verify_size }}"
    min_share: "{{ cuda_verify_min_share }}"
    min_tflops: "{{ cuda_verify_min_tflops }}"
    timeout: "{{ cuda_verify_timeout }}"
    # verify.yml is often run without the variables that site.yml had.
    keep_stored: "{{ not __cuda_verify_follows_plan | default(true) }}"
  pairing:
    workloads: "{{ __cuda_host_workloads }}"
    ignore_gpus: "{{ cudafit_ignore_gpus | default([]) }}"
    toolkit: "{{ cuda_toolkit_version | default('auto') }}"
    cudnn: "{{ cudnn_version | default('auto') }}"
    driver_source: "{{ nvidia_driver_source | default('auto') }}"
    samples: "{{ cuda_toolkit_samples | default(none) }}"
    python_paths: "{{ cudafit_python_paths | default([]) }}"
    nx: "{{ 'auto' if cuda_verify_nx | bool else 'none' }}"
    mix_project: "{{ lookup('cudafit.stack.project_environment', 'mix') }}"
    found_frameworks: warning
    after_install: "{{ __cuda_verify_plan | length > 0 }}"
    gpu: "{{ cudafit_gpu if __cuda_verify_plan.image_build | default(false) else none }}"
  cudnn: "{{ __cuda_verify_plan.cudnn.version | default('auto') }}"
  commands: "{{ cuda_verify_commands }}"
  downloads: >-
    {{ {"driver_download": __cuda_verify_pins.get("nvidia_driver_download"),
        "toolkit_download": __cuda_verify_pins.get("cuda_toolkit_download"),
        "cudnn_download": __cuda_verify_pins.get("cudnn_download")} }}
__cuda_verify_pins: "{{ __cuda_verify_plan.get('variables', {}) }}"
__cuda_verify_last: "{{ __cuda_verify_second if __cuda_verify_first.missing_cupy is defined else __cuda_verify_first }}"
