---
# Audits the hosts of fabric_hosts, and never changes one, whatever the flags.
- name: Check the policy
  hosts: all,localhost
  gather_facts: false
  strategy: ansible.builtin.linear
  tags: always
  tasks:
    - name: Check the policy of every host # noqa: run-once[task]
      rdma.fabric.step: {name: begin, mode: audit}
      run_once: true
      delegate_to: localhost

- name: Observe, judge and plan
  ansible.builtin.import_playbook: parts/assess.yml

- name: Give the verdict
  ansible.builtin.import_playbook: parts/verdict.yml
