---
- name: Converge
  ansible.builtin.import_playbook: rdma.fabric.compliance
  vars:
    fabric_fail_on: "{{ 'never' if ansible_check_mode else 'error' }}"
