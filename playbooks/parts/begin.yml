---
# The tasks of each playbook's first play. Without a `when` on its import, the first is the only one that is taken.
- name: Read and check the inputs # noqa: run-once[task]
  rdma.fabric.step: &first_step
    name: "{{ {'report': 'merge.reports', 'import': 'knowledge.import'}.get(rdma_fabric_mode, 'begin') }}"
    mode: "{{ rdma_fabric_mode }}"
  run_once: true
  delegate_to: localhost
  register: rdma_fabric_begun

- name: Go on to the next play
  ansible.builtin.meta: end_play
  when: rdma_fabric_begun is defined and rdma_fabric_begun is not skipped

- name: Enrol the hosts that meet the condition
  rdma.fabric.step: {name: enrol}
  delegate_to: localhost

- name: Check the policy of the enrolled hosts # noqa: run-once[task]
  rdma.fabric.step: *first_step
  run_once: "{{ lookup('rdma.fabric.run', 'is_enrolled') }}"
  delegate_to: localhost
