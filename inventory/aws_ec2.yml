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
  # EC2 does not tell an instance's system, but Ubuntu's images call their root device sda1, and Amazon's xvda.
  # For any other image, tag the instance with LoginUser.
  ansible_user: tags.LoginUser | default("ubuntu" if root_device_name == "/dev/sda1" else "ec2-user")
keyed_groups:
  - key: instance_type | replace(".", "_") | replace("-", "_")
    separator: ""
