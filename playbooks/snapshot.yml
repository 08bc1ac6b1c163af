---
# Records each host of fabric_hosts in fabric_snapshot_dir, to be audited anywhere through fabric_snapshot.
- name: Check the policy
  hosts: all,localhost
  gather_facts: false
  strategy: ansible.builtin.linear
  tags: always
  tasks:
    - name: Check the policy of every host # noqa: run-once[task]
      rdma.fabric.step: {name: begin, mode: snapshot}
      run_once: true
      delegate_to: localhost

- name: Record the hosts
  hosts: "{{ query('rdma.fabric.run', 'hosts') }}"
  gather_facts: false
  tags: always
  tasks:
    - name: Record every source
      rdma.fabric.step: {name: record}
