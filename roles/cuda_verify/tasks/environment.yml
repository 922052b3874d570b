---
- name: Keep the standalone Python
  ansible.builtin.import_role:
    name: cudafit.stack.cuda_host
    tasks_from: keep

- name: Bring the bundle, if nothing else has needed it
  ansible.builtin.include_role:
    name: cudafit.stack.cuda_plan
    tasks_from: deliver
    apply:
      tags: [always]
  vars:
    __cuda_plan_host:
      snapshot: "{{ __cuda_verify_first.snapshot }}"
      wishes: "{{ __cuda_plan_wishes }}"
  when: cudafit_bundle is truthy and __cuda_host_kit.wanted is undefined

- name: Install CuPy for the proof
  cudafit.stack.cuda_proof_env:
    cupy: "{{ __cuda_verify_first.missing_cupy }}"
    settings: "{{ __cuda_host_settings }}"

- name: Check each GPU with that CuPy
  cudafit.stack.cuda_proof:
  register: __cuda_verify_second
