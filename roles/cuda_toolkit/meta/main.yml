---
galaxy_info:
  author: The cudafit developers
  description: Install the planned CUDA toolkit, pin it, and make it the active one
  license: MIT
  min_ansible_version: "2.19"
dependencies: []
