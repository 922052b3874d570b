---
- name: Count the host as failed until it is proved
  ansible.builtin.set_fact:
    cudafit_status: failed
    __cuda_verify_status: failed

- name: Find the project's environment
  cudafit.stack.cuda_project_env:
    project: "{{ lookup('cudafit.stack.project_environment', 'project') }}"
    settings: "{{ __cuda_host_settings }}"
  register: __cuda_verify_found
  when: lookup("cudafit.stack.project_environment", "project") is not none

- name: Build the Nx libraries that the proof runs
  cudafit.stack.cuda_nx_build:
    plan: "{{ __cuda_verify_plan }}"
    settings: "{{ __cuda_host_settings }}"
    user: "{{ __cuda_verify_arguments.proof.user }}"
    mix_project: "{{ __cuda_verify_arguments.pairing.mix_project }}"
  when:
    - __cuda_verify_plan.elixir is defined and cuda_verify_nx | bool
    - __cuda_verify_plan.builds | map(attribute="name") | intersect(["exla", "torchx", "evision"]) | length > 0

- name: Prove, on an environment that is made first where it is missing
  module_defaults:
    cudafit.stack.cuda_proof: "{{ __cuda_verify_arguments }}"
  block:
    - name: Check the pairing, then each GPU
      cudafit.stack.cuda_proof:
      register: __cuda_verify_first
      failed_when: __cuda_verify_first is failed and __cuda_verify_first.missing_cupy is undefined

    - name: Make the proof's own Python environment, and go on
      ansible.builtin.include_tasks:
        file: environment.yml
        apply:
          tags: [always]
      when: __cuda_verify_first.missing_cupy is defined

- name: Record the host's status
  ansible.builtin.set_fact:
    cudafit_status: "{{ __cuda_verify_last.status }}"
    __cuda_verify_status: "{{ __cuda_verify_last.status }}"
