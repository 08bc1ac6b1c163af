---
# The job after the approval. A host whose plan is no longer the approved one is left alone.
- name: Carry out the approved plan
  ansible.builtin.import_playbook: rdma.fabric.compliance
  vars:
    fabric_plan: "{{ rdma_fabric.report }}"
