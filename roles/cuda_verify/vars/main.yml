---
# verify.yml judges the host as it is, whatever an earlier play planned.
__cuda_verify_plan: "{{ cudafit_plan | default({}) if __cuda_verify_follows_plan | default(true) else {} }}"
__cuda_verify_image_build: "{{ __cuda_verify_plan.image_build | default(false) }}"
__cuda_verify_snapshot: "{{ __cuda_verify_pairing.snapshot }}"
__cuda_verify_toolkit: >-
  {{ {} if cuda_toolkit_version | default('auto') | string | trim | lower in ['none', 'false']
     else __cuda_verify_snapshot.toolkits | default([]) | selectattr('active') | first | default({}) }}
__cuda_verify_cudnn: >-
  {{ {} if cudnn_version | default('auto') | string | trim | lower in ['none', 'false']
     else __cuda_verify_plan.cudnn | default(none)
       or __cuda_verify_snapshot.cudnn | default([]) | selectattr('on_loader_path') | first | default({}) }}
__cuda_verify_cupy: "{{ __cuda_verify_pairing.cupy }}"
__cuda_verify_gemm_ran: "{{ __cuda_verify_gemm.complete | default(false) }}"
__cuda_verify_verdicts: >-
  {{ [__cuda_verify_pairing, __cuda_verify_devices, __cuda_verify_convolution, __cuda_verify_gemm]
     | map(attribute='verdict', default='ok') }}
__cuda_verify_json: "{{ __cuda_verify_repeated.stdout | default('') | regex_search('(?ms)^[{].*^[}]') }}"
__cuda_verify_reboot: "{{ __nvidia_driver_module | default({}) }}"
__cuda_verify_reboot_hint: >-
  {{ '. ' ~ __cuda_verify_reboot.reboot_obstacle if __cuda_verify_reboot.reboot_obstacle | default('')
     else ', or set cudafit_allow_reboot: true.' }}
__cuda_verify_pairing_options:
  workloads: "{{ cudafit_workloads | default([]) }}"
  ignore_gpus: "{{ cudafit_ignore_gpus | default([]) }}"
  toolkit: "{{ cuda_toolkit_version | default('auto') }}"
  cudnn: "{{ cudnn_version | default('auto') }}"
  driver_source: "{{ nvidia_driver_source | default('auto') }}"
  python_paths: "{{ cudafit_python_paths | default([]) }}"
  found_frameworks: warning
