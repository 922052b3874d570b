---
argument_specs:
  main:
    short_description: Take a host that will be disturbed out of service, and put it back after its proof
    description: In a play of your own, it goes before the layers, and its tasks `conclude` go after the proof.
    options:
      cudafit_drain:
        description: "`slurm`, `kubernetes`, `wait` to only wait for the GPU's users, or `none`."
        type: raw
        default: none
      cudafit_drain_seconds:
        description: How long to wait for a host's jobs. After that, the host is left as it was.
        type: int
        default: 3600
      cudafit_drain_from:
        description: The host that runs `scontrol` or `kubectl`. Unset, the node itself for Slurm, and else `localhost`.
        type: str
      cudafit_drain_node:
        description: The host's name in the scheduler. Unset, cudafit finds it.
        type: str
      cudafit_kubectl:
        description: The command, with any options, such as `kubectl --context prod`.
        type: raw
        default: kubectl
      cudafit_drain_options:
        description: More options for `kubectl drain`, such as `--delete-emptydir-data`.
        type: raw
        default: []
      cudafit_gpu_services:
        description: Your own systemd units to stop for a change, and to start again after the proof.
        type: raw
        default: []
      cudafit_drain_tasks:
        description: A file of Ansible tasks that drain a host. They run after the scheduler's drain, and may run twice.
        type: str
      cudafit_resume_tasks:
        description: A file of Ansible tasks that undo those. They run after the proof has passed.
        type: str
