---
# The other settings are in .config/molecule/config.yml.
ansible:
  playbooks:
    converge: converge.yml
scenario:
  name: real
  test_sequence:
    - create
    - prepare
    - converge
    - idempotence
    - verify
    - side_effect kepler.yml
    - side_effect second-kernel.yml
    - destroy
