---
# An image in which AWX runs this project: ansible-builder build --tag cudafit
version: 3
images:
  base_image:
    name: fedora:43
dependencies:
  python_interpreter:
    package_system: python3
    python_path: /usr/bin/python3
  ansible_core:
    package_pip: ansible-core>=2.19,<2.22
  ansible_runner:
    package_pip: ansible-runner
  galaxy: requirements.yml
  python: [boto3, paramiko]
  system: [openssh-clients, sshpass]
