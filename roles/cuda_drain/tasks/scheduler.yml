---
- name: Have the scheduler's node {{ __cuda_drain_state }}
  cudafit.stack.cuda_drain:
    scheduler: "{{ __cuda_drain_host.scheduler }}"
    state: "{{ __cuda_drain_state }}"
    node: "{{ cudafit_drain_node }}"
    identity: "{{ __cuda_drain_host.identity }}"
    reason: "{{ __cuda_drain_host.reason | default(omit) }}"
    seconds: "{{ cudafit_drain_seconds }}"
    kubectl: "{{ cudafit_kubectl }}"
    options: "{{ cudafit_drain_options }}"
  delegate_to: "{{ __cuda_drain_delegate }}"
  vars:
    ansible_become: "{{ __cuda_drain_as_root }}"
  register: __cuda_drain_node
