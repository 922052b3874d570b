---
# The running NVIDIA instances of an AWS account: scripts/provision -i inventory/aws_ec2.yml
# Credentials and the region come from the usual AWS settings. Ansible wants this file's name to end in aws_ec2.yml.
plugin: amazon.aws.aws_ec2
regions:
  - "{{ query('ansible.builtin.env', 'AWS_REGION', 'AWS_DEFAULT_REGION') | select | first | default('us-east-1') }}"
filters:
  instance-state-name: running
  instance-type: [p*, g*]
exclude_filters:
  - instance-type: [g4ad.*]  # AMD
  - platform: [windows]
hostnames: [instance-id]
compose:
  ansible_host: public_ip_address | default(private_ip_address)
  # EC2 does not tell an instance's system. It bills for RHEL, and knows Rocky 9 and 10 and AlmaLinux by their codes in
  # the Marketplace. Otherwise the tag OS or Name may say it. Failing that, Ubuntu's images call their root device sda1,
  # and Amazon's xvda. The tag LoginUser overrules all of this.
  ansible_user: >-
    tags.LoginUser | default(
    "ec2-user" if platform_details | default("") is search("Red Hat") else
    "rocky" if product_codes | default([]) | string is search("3qk9e6x2ni81uiqnorll45r3f|7istt4u6drf5udz02zdppptuy") else
    "ec2-user" if product_codes | default([]) | string is search("3kukoxmnoighcsbjd0u4nq9ds") else
    "rocky" if tags.OS | default(tags.Name) | default("") is search("(?i)(^|[^a-z])rocky") else
    "admin" if tags.OS | default(tags.Name) | default("") is search("(?i)(^|[^a-z])debian") else
    "ec2-user" if tags.OS | default(tags.Name) | default("") is search("(?i)(^|[^a-z])(rhel|alma)") else
    "ubuntu" if root_device_name == "/dev/sda1" else "ec2-user")
keyed_groups:
  - key: instance_type | replace(".", "_") | replace("-", "_")
    separator: ""
