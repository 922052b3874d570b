---
- name: Say that a real run would drain the host
  ansible.builtin.debug:
    msg: A real run would drain this host, for its {{ __cuda_drain_layers | sort | join(" and ") }}.
  when: ansible_check_mode and __cuda_drain_wanted

- name: Drain the host
  when: not ansible_check_mode
  block:
    - name: Remember to put the host back in service
      ansible.builtin.set_fact:
        __cuda_drain_begun: true

    - name: Note on the host that a drain follows
      cudafit.stack.cuda_maintenance:
        state: announced
        method: "{{ cudafit_drain }}"
        tasks: "{{ cudafit_drain_tasks is truthy }}"
        settings: "{{ __cuda_host_settings }}"
      become: "{{ __cuda_host_become }}"
      register: __cuda_drain_host
      when: __cuda_drain_wanted

    - name: Drain the node and wait for its jobs
      ansible.builtin.include_tasks:
        file: "{{ 'slurm' if __cuda_drain_host.scheduler == 'slurm' else 'kubernetes' }}.yml"
        apply:
          tags: [always]
      vars:
        __cuda_drain_state: empty
      when: __cuda_drain_host.scheduler | default("") != ""

    - name: Run your tasks that drain the host
      ansible.builtin.include_tasks:
        file: "{{ cudafit_drain_tasks | expanduser | realpath }}"
        apply:
          tags: [always]
      when: cudafit_drain_tasks is truthy

    - name: Wait for the GPU, and stop the services that hold it
      cudafit.stack.cuda_maintenance:
        state: quiet
        layers: "{{ __cuda_drain_layers }}"
        stack: "{{ __cuda_drain_outlook.stack }}"
        services: "{{ cudafit_gpu_services }}"
        # Evicted pods and ended jobs take a moment to let go of the GPU, even when the time is up.
        seconds: >-
          {{ ([__cuda_drain_node.seconds_left, 30] | max if __cuda_drain_host.scheduler else cudafit_drain_seconds)
             if __cuda_drain_wanted else none }}
        plan: "{{ cudafit_plan }}"
        settings: "{{ __cuda_host_settings }}"
      become: "{{ __cuda_host_become }}"
