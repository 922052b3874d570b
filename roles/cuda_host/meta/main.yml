---
galaxy_info:
  author: The cudafit developers
  description: Check the settings and the login, and find the host a Python
  license: MIT
  min_ansible_version: "2.19"
dependencies: []
