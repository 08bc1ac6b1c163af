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

- name: Preview
  hosts: "{{ query('rdma.fabric.run', 'preview') }}"
  gather_facts: false
  tags: always
  tasks:
    - name: Count a host with a plan as changed
      rdma.fabric.step: {name: preview}
