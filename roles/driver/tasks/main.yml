---
- name: Install the driver
  ansible.builtin.import_role:
    name: rdma.fabric.rollout
    tasks_from: stage
    rolespec_validate: false
  vars:
    rollout_manage: [driver]
