---
# The playbook that people write for a G4dn with Ubuntu 22.04. It installs the versions that cudafit chooses there.
- name: Install CUDA
  hosts: all
  become: true
  vars:
    repository: https://developer.download.nvidia.com/compute/cuda/repos/ubuntu2204/x86_64
  tasks:
    - name: Add NVIDIA's keyring
      ansible.builtin.apt:
        deb: "{{ repository }}/cuda-keyring_1.1-1_all.deb"

    - name: Update the package lists
      ansible.builtin.apt:
        update_cache: true
      changed_when: false

    - name: Install the driver
      ansible.builtin.apt:
        name:
          - linux-headers-{{ ansible_facts["kernel"] }}
          - gcc-12
          - nvidia-driver-580-server

    - name: Install the toolkit
      ansible.builtin.apt:
        name: cuda-toolkit-12-9

    - name: Install cuDNN
      ansible.builtin.apt:
        name: cudnn9-cuda-12

    - name: Put the toolkit on the PATH
      ansible.builtin.copy:
        dest: /etc/profile.d/cuda.sh
        content: |
          export PATH=/usr/local/cuda/bin:$PATH
        mode: "0644"

    - name: Run nvidia-smi
      ansible.builtin.command: nvidia-smi
      changed_when: false
