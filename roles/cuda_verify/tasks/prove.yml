---
- name: Count the host as failed until it is proved
  ansible.builtin.set_fact:
    cudafit_status: failed

- name: Check that GPU, driver, toolkit, cuDNN and workloads fit together
  cudafit.stack.cuda_pairing:
    user: "{{ cuda_verify_user }}"
    python_paths: "{{ __cuda_verify_pairing_options.python_paths }}"
    gpu: "{{ cudafit_gpu if __cuda_verify_image_build else omit }}"
    workloads: "{{ __cuda_verify_pairing_options.workloads }}"
    ignore_gpus: "{{ __cuda_verify_pairing_options.ignore_gpus }}"
    toolkit: "{{ __cuda_verify_pairing_options.toolkit }}"
    cudnn: "{{ __cuda_verify_pairing_options.cudnn }}"
    driver_source: "{{ __cuda_verify_pairing_options.driver_source }}"
    found_frameworks: "{{ __cuda_verify_pairing_options.found_frameworks }}"
  register: __cuda_verify_pairing

- name: Refuse a toolkit that no CuPy runs on
  ansible.builtin.fail:
    msg: |-
      [error] proof-environment: There is no CuPy for CUDA {{ __cuda_verify_toolkit.version }}, so it cannot be proved.
              Fix: set a newer cuda_toolkit_version, or none to check only the driver.
  when: __cuda_verify_toolkit is truthy and __cuda_verify_cupy is none

- name: Prepare the proof's own Python environment
  ansible.builtin.import_tasks: environment.yml
  when: __cuda_verify_toolkit is truthy

- name: Install cudafit-verify
  cudafit.stack.cuda_verify_command:
    proof:
      user: "{{ cuda_verify_user }}"
      seconds: "{{ cuda_verify_seconds }}"
      size: "{{ cuda_verify_size }}"
      min_share: "{{ cuda_verify_min_share }}"
      min_tflops: "{{ cuda_verify_min_tflops }}"
      timeout: "{{ cuda_verify_timeout }}"
    pairing: "{{ __cuda_verify_pairing_options }}"
    cudnn: "{{ __cuda_verify_cudnn.version | default(omit) }}"
    commands: "{{ cuda_verify_commands }}"
    inputs: "{{ __cuda_plan_inputs if __cudafit_may_settle is defined and not __cuda_verify_image_build else omit }}"
  when: __cuda_verify_toolkit is truthy

- name: Query each GPU, compile and launch a kernel, and run your own checks
  cudafit.stack.cuda_device_check:
    user: "{{ cuda_verify_user }}"
    toolkit: "{{ __cuda_verify_toolkit.path | default(omit) }}"
    timeout: "{{ cuda_verify_timeout }}"
    ignore_gpus: "{{ cudafit_ignore_gpus | default([]) }}"
    expected: "{{ __cuda_verify_snapshot.gpus | default([]) }}"
    launch: "{{ __cuda_verify_toolkit is truthy }}"
    commands: "{{ cuda_verify_commands }}"
  register: __cuda_verify_devices
  when: not __cuda_verify_image_build

- name: Check a cuDNN convolution on each GPU
  cudafit.stack.cudnn_check:
    user: "{{ cuda_verify_user }}"
    timeout: "{{ cuda_verify_timeout }}"
    gpus: "{{ __cuda_verify_devices.gpus }}"
    version: "{{ __cuda_verify_cudnn.version }}"
  register: __cuda_verify_convolution
  when: not __cuda_verify_image_build and __cuda_verify_toolkit is truthy and __cuda_verify_cudnn is truthy

- name: Time and check a GEMM on each GPU
  cudafit.stack.gemm_benchmark:
    user: "{{ cuda_verify_user }}"
    toolkit: "{{ __cuda_verify_toolkit.path }}"
    timeout: "{{ cuda_verify_timeout }}"
    gpus: "{{ __cuda_verify_devices.gpus }}"
    seconds: "{{ cuda_verify_seconds }}"
    size: "{{ cuda_verify_size }}"
    min_share: "{{ cuda_verify_min_share }}"
    min_tflops: "{{ cuda_verify_min_tflops }}"
  register: __cuda_verify_gemm
  when: not __cuda_verify_image_build and __cuda_verify_toolkit is truthy

- name: Record the host's status
  ansible.builtin.set_fact:
    cudafit_status: >-
      {{ 'unverified' if __cuda_verify_image_build
         else 'driver-only' if not __cuda_verify_toolkit
         else 'verified' if __cuda_verify_gemm_ran and 'limited' not in __cuda_verify_verdicts
         else 'limited' }}
