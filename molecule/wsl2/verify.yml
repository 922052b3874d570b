---
- name: Install a piece of a newer toolkit, which takes /usr/local/cuda unless the link was set by hand
  hosts: all
  gather_facts: false
  become: true
  tasks:
    - name: Install CUDA 13.0's runtime
      ansible.builtin.raw: apt-get -qq update && apt-get -qy install cuda-cudart-13-0 && update-alternatives --query cuda
      register: link
      changed_when: true

    - name: Expect the link to stay, although 13.0 ranks higher
      ansible.builtin.assert:
        that:
          - "'Best: /usr/local/cuda-13.0' in link.stdout"
          - "'Value: /usr/local/cuda-12.2' in link.stdout"
        quiet: true

- name: Check what every host must have
  ansible.builtin.import_playbook: ../shared/verify.yml

- name: Check that the driver is still Windows' alone
  hosts: all
  gather_facts: false
  tasks:
    - name: List the packages and the loader's libraries
      ansible.builtin.raw: dpkg --get-selections; /sbin/ldconfig -p
      register: found
      changed_when: false

    - name: Expect no Linux driver
      ansible.builtin.assert:
        that:
          - found.stdout is not search('(?m)^(lib)?nvidia-|^cuda-drivers|^dkms')
          - found.stdout | regex_findall('=> (\\S+/libcuda.so.1)\\b') == ["/usr/lib/wsl/lib/libcuda.so.1"]
        quiet: true
