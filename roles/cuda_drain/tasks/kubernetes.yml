---
- name: Have Kubernetes' node {{ __cuda_drain_state }}
  cudafit.stack.cuda_drain:
    scheduler: kubernetes
    state: "{{ __cuda_drain_state }}"
    node: "{{ cudafit_drain_node }}"
    identity: "{{ __cuda_drain_host.identity }}"
    reason: "{{ __cuda_drain_host.reason | default(omit) }}"
    seconds: "{{ cudafit_drain_seconds }}"
    kubectl: "{{ cudafit_kubectl }}"
    options: "{{ cudafit_drain_options }}"
  delegate_to: "{{ cudafit_drain_from | default('localhost', true) }}"
  vars:
    # kubectl has to find its user's own configuration.
    ansible_become: false
  register: __cuda_drain_node
