---
- name: Converge
  ansible.builtin.import_playbook: rdma.fabric.compliance
