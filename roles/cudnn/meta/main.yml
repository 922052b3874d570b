---
galaxy_info:
  author: The cudafit developers
  description: Install the planned cuDNN, pin it, and put it on the loader's path
  license: MIT
  min_ansible_version: "2.19"
dependencies: []
