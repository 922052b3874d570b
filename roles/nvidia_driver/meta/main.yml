---
galaxy_info:
  author: The cudafit developers
  description: Install the planned NVIDIA driver, pin it, and get it running
  license: MIT
  min_ansible_version: "2.19"
dependencies: []
