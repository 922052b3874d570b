---
- name: Have Slurm's node {{ __cuda_drain_state }}
  cudafit.stack.cuda_drain:
    scheduler: slurm
    state: "{{ __cuda_drain_state }}"
    node: "{{ cudafit_drain_node }}"
    identity: "{{ __cuda_drain_host.identity }}"
    reason: "{{ __cuda_drain_host.reason | default(omit) }}"
    seconds: "{{ cudafit_drain_seconds }}"
  delegate_to: "{{ cudafit_drain_from | default(inventory_hostname, true) }}"
  become: "{{ cudafit_drain_from is truthy or __cuda_host_become }}"
  register: __cuda_drain_node
