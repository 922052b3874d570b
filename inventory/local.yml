---
# The default inventory: the machine that runs ansible-playbook.
all:
  hosts:
    localhost:
      ansible_connection: local
