---
- name: Shut down
  rdma.fabric.step: {name: rollout.shut_down}

- name: Wait until the host is off, and turn it on
  rdma.fabric.step: {name: rollout.turn_on}
  delegate_to: "{{ rollout_activation.bmc_host }}"
