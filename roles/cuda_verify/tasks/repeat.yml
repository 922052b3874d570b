---
# raw saves packing and sending a module, but may add a terminal's noise around the JSON.
- name: Repeat the whole proof with the host's cudafit-verify
  ansible.builtin.raw: /usr/local/bin/cudafit-verify --json
  args:
    executable: /bin/sh
  register: __cuda_verify_repeated
  changed_when: false
  failed_when: not __cuda_verify_json

- name: Record the host's status
  vars:
    __cuda_verify_own_row: "{{ (__cuda_verify_json | from_json).hosts | first }}"
  ansible.builtin.set_fact:
    cudafit_reboot_required: false
    cudafit_status: "{{ __cuda_verify_own_row.status }}"
    __cuda_verify_row: "{{ __cuda_verify_own_row }}"

- name: Fail with the findings
  ansible.builtin.fail:
    msg: |-
      {% for finding in __cuda_verify_row.findings %}
      [{{ finding.severity }}] {{ finding.code }}: {{ finding.message }}
              Fix: {{ finding.fix }}
      {% endfor %}
  when: cudafit_status == "failed"
