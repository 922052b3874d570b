---
# The settings are in .config/molecule/config.yml, and the hosts in inventory.yml.
scenario:
  name: ubuntu
