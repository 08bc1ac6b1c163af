---
- name: Audit
  hosts: "{{ query('rdma.fabric.run', 'hosts') }}"
  gather_facts: false
  strategy: ansible.builtin.linear
  tags: always
  tasks:
    - name: Observe, judge and plan
      ansible.builtin.import_role:
        name: rdma.fabric.audit
        tasks_from: assess
        rolespec_validate: false
      # No limit. Ansible asks this right before it waits for a fork, and its own way of waiting is costly.
      throttle: "{{ lookup('rdma.fabric.run', 'free_fork') }}"

- name: Preview
  hosts: "{{ query('rdma.fabric.run', 'preview') }}"
  gather_facts: false
  strategy: ansible.builtin.linear
  tags: always
  tasks:
    - name: Check the BMC of a host that is to be power-cycled
      ansible.builtin.include_role:
        name: rdma.fabric.rollout
        tasks_from: check_bmc
        rolespec_validate: false
      when: rollout_bmc_host != ""
      vars:
        rollout_bmc_host: "{{ lookup('rdma.fabric.run', 'bmc_host') }}"

    - name: Try the plan, and count the host as changed
      rdma.fabric.step: {name: preview}

    - name: Report what would stop the real run # noqa: run-once[task]
      rdma.fabric.step: {name: conclude_trials}
      run_once: true
      delegate_to: localhost

    - name: Keep the report
      ansible.builtin.import_role:
        name: rdma.fabric.audit
        tasks_from: keep
        rolespec_validate: false
