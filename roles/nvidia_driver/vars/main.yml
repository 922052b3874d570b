---
# A driver that someone else installed, and that works, gets only what the user asks for.
__nvidia_driver_is_ours: >-
  {{ cudafit_plan.driver.action != "keep" or "driver" in __cuda_plan_result.snapshot.managed | default({}) }}
__nvidia_driver_options: >-
  {{ (cudafit_plan.driver.module_options if __nvidia_driver_is_ours else []) + nvidia_driver_module_options }}
__nvidia_driver_persistent: >-
  {{ __nvidia_driver_is_ours if nvidia_driver_persistence_mode | string | lower == "auto"
     else nvidia_driver_persistence_mode | bool }}

__nvidia_driver_files:
  wsl:
    - path: /etc/apt/preferences.d/00-cudafit-wsl.pref
      content: "{{ lookup('ansible.builtin.template', 'wsl.pref.j2') }}"
  nouveau:
    - path: /etc/modprobe.d/cudafit-nouveau.conf
      content: "{{ lookup('ansible.builtin.template', 'nouveau.conf.j2') }}"
  options:
    - path: /etc/modprobe.d/cudafit.conf
      content: "{{ lookup('ansible.builtin.template', 'options.conf.j2') }}"
  persistence:
    - path: /etc/systemd/system/cudafit-persistence.service
      content: "{{ lookup('ansible.builtin.template', 'persistence.service.j2') }}"
    - path: /etc/systemd/system/multi-user.target.wants/cudafit-persistence.service
      target: /etc/systemd/system/cudafit-persistence.service

__nvidia_driver_wanted_files: >-
  {{ __nvidia_driver_files.wsl if cudafit_plan.platform.wsl else
     __nvidia_driver_files.nouveau
     + (__nvidia_driver_files.options if __nvidia_driver_options or nvidia_driver_module_params | default("") else [])
     + (__nvidia_driver_files.persistence if __nvidia_driver_persistent else []) }}
