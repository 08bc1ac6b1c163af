---
- name: Check the policy # noqa: run-once[task]
  rdma.fabric.step: {name: begin, mode: verify, in_role: true}
  run_once: true
  delegate_to: localhost

- name: Prove traffic, and report
  ansible.builtin.import_tasks: prove.yml

- name: Fail the hosts whose traffic fails
  rdma.fabric.step: {name: verdict}
