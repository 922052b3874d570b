---
galaxy_info:
  author: The cudafit developers
  description: Take a host that will be disturbed out of service, and put it back after its proof
  license: MIT
  min_ansible_version: "2.19"
dependencies: []
