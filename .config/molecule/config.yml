---
# What every scenario shares. A scenario's inventory.yml names its hosts, and each host's `testbed` says what it is.
prerun: false
ansible:
  env:
    ANSIBLE_CONFIG: ${MOLECULE_PROJECT_DIRECTORY}/ansible.cfg
  executor:
    backend: ansible-playbook
    args:
      ansible_playbook:
        - --inventory=${MOLECULE_SCENARIO_DIRECTORY}/inventory.yml
        - --extra-vars=cudafit_report_dir=${MOLECULE_EPHEMERAL_DIRECTORY}/reports
  playbooks:
    create: ../shared/create.yml
    converge: ../../site.yml
    destroy: ../shared/destroy.yml
scenario:
  test_sequence: [create, check, converge, idempotence, verify, destroy]
