---
- name: Stage firmware and its settings
  ansible.builtin.import_role:
    name: rdma.fabric.rollout
    tasks_from: stage
    rolespec_validate: false
  vars:
    rollout_manage: [firmware, nvconfig]
