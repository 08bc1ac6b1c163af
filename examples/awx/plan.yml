---
# The first job of a workflow, of job type Check. Its artifact `rdma_fabric` names the plan that an approver reads.
- name: Plan
  ansible.builtin.import_playbook: rdma.fabric.compliance
  vars:
    fabric_fail_on: never
