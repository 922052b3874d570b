---
__cuda_toolkit_has_tree: "{{ cudafit_plan.toolkit is not none and cudafit_plan.toolkit.path != '/usr' }}"
__cuda_toolkit_environment: >-
  {{ ({"CUDA_HOME": "/usr/local/cuda", "CUDA_PATH": "/usr/local/cuda"} if __cuda_toolkit_has_tree else {})
     | combine(cudafit_plan.env) }}

__cuda_toolkit_files:
  environment:
    - path: /etc/profile.d/zz-cudafit.sh
      content: "{{ lookup('ansible.builtin.template', 'profile.sh.j2') }}"
    - path: /etc/cudafit/environment
      content: "{{ lookup('ansible.builtin.template', 'environment.j2') }}"
  loader:
    - path: /etc/ld.so.conf.d/00-cudafit-toolkit.conf
      content: "{{ lookup('ansible.builtin.template', 'loader.conf.j2') }}"
