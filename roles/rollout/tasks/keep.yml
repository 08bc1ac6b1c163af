---
# A job that is cancelled takes the controller's disk with it, and a stateless host's journal is nowhere else.
- name: Send the host's state to fabric_keep_on
  rdma.fabric.step: {name: keep_own_state}
  delegate_to: "{{ rollout_keepers | first | default(inventory_hostname) }}"
  when: rollout_keepers | length > 0
  vars:
    rollout_keepers: "{{ query('rdma.fabric.run', 'keeper') }}"
