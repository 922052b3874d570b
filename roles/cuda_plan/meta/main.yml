---
galaxy_info:
  author: The cudafit developers
  description: Choose a driver, toolkit and cuDNN that fit the host and its workloads
  license: MIT
  min_ansible_version: "2.19"
dependencies: []
