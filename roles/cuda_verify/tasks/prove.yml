---
- name: Count the host as failed until it is proved
  ansible.builtin.set_fact:
    cudafit_status: failed

- name: Prove, on an environment that is made first where it is missing
  module_defaults:
    cudafit.stack.cuda_proof: "{{ __cuda_verify_arguments }}"
  block:
    - name: Check the pairing, then each GPU
      cudafit.stack.cuda_proof:
      register: __cuda_verify_first
      failed_when: __cuda_verify_first is failed and __cuda_verify_first.missing_cupy is undefined

    - name: Make the proof's own Python environment
      when: __cuda_verify_first.missing_cupy is defined
      block:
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

- name: Record the host's status
  ansible.builtin.set_fact:
    cudafit_status: "{{ __cuda_verify_second.status | default(__cuda_verify_first.status) }}"
