---
- name: Read the host's UUID and serial numbers
  rdma.fabric.step: {name: rollout.identify}

- name: See that the BMC is this host's
  rdma.fabric.step: {name: rollout.check_bmc}
  delegate_to: "{{ rollout_bmc_host }}"
