---
__cuda_drain_wanted: >-
  {{ cudafit_drain | default("none", true) | string | trim | lower not in ["", "none", "auto", "false", "no"]
     or cudafit_drain_tasks is truthy or cudafit_gpu_services is truthy }}
__cuda_drain_outlook: "{{ __cuda_plan_maintenance | default({}) }}"
__cuda_drain_layers: >-
  {{ __cuda_drain_outlook.get("disturbs", []) | difference(ansible_skip_tags)
     | intersect(["driver", "toolkit", "cudnn"] if "all" in ansible_run_tags else ansible_run_tags) }}
__cuda_drain_may_go_back: >-
  {{ __cuda_drain_outlook.get("may_go_back", false) and __cuda_plan_proves and not ansible_check_mode }}
# Without a drain, there is still DCGM to stop for a driver, and the earlier stack to note.
__cuda_drain_needed: >-
  {{ __cuda_drain_layers | length > 0
     and (__cuda_drain_wanted or __cuda_drain_may_go_back
          or ("driver" in __cuda_drain_layers and __cuda_drain_outlook.stack.driver is truthy)) }}
__cuda_drain_is_open: >-
  {{ (__cuda_drain_begun | default(false) or __cuda_drain_outlook.get("unfinished", false)) and not ansible_check_mode }}
