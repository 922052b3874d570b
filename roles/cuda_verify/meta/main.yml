---
galaxy_info:
  author: The cudafit developers
  description: Prove that each GPU computes correctly and at full speed
  license: MIT
  min_ansible_version: "2.19"
dependencies: []
