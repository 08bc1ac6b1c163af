---
# The only play that fails hosts, and so the one that sets the exit status.
- name: Verdict
  hosts: "{{ query('rdma.fabric.run', 'verdict') }}"
  gather_facts: false
  tags: always
  tasks:
    - name: Fail the hosts that meet fabric_fail_on
      rdma.fabric.step: {name: verdict}
