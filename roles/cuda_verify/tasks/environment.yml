---
- name: Keep the standalone Python
  ansible.builtin.import_role:
    name: cudafit.stack.cuda_host
    tasks_from: keep

- name: Install CuPy for the proof
  cudafit.stack.cuda_proof_env:
    cupy: "{{ __cuda_verify_first.missing_cupy }}"
    settings: "{{ __cuda_host_settings }}"

- name: Check each GPU with that CuPy
  cudafit.stack.cuda_proof:
  register: __cuda_verify_second
