---
# Renders the report in fabric_report_dir again, or merges those of fabric_reports into it. No host is contacted.
- name: Render and merge reports
  hosts: all,localhost
  gather_facts: false
  strategy: ansible.builtin.linear
  tags: always
  tasks:
    - name: Redo the fleet-wide checks, and write the reports # noqa: run-once[task]
      rdma.fabric.step: {name: merge.reports}
      run_once: true
      delegate_to: localhost

    - name: Fail if a host of the report meets fabric_fail_on # noqa: run-once[task]
      rdma.fabric.step: {name: merge.verdict}
      run_once: true
      delegate_to: localhost
