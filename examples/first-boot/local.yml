---
# For ansible-pull. The host is its own controller, so nothing here reboots it: /run/reboot-required tells the caller.
- name: Bring this host to the fabric policy
  hosts: localhost
  connection: local
  gather_facts: false
  vars:
    fabric_report_dir: /var/lib/rdma-fabric/report
    fabric_fail_on: never # a host that only waits for its reboot is not yet compliant

  roles:
    - rdma.fabric.driver
    - rdma.fabric.firmware
    - rdma.fabric.sriov
    - rdma.fabric.kernel_args
    - rdma.fabric.audit

  post_tasks:
    - name: Ask the caller for a reboot
      ansible.builtin.copy:
        content: "rdma.fabric has stored changes that need a reboot\n"
        dest: /run/reboot-required
        mode: "0644"
      when: ansible_facts.hca_standing.reboot_due

    - name: Fail if a reboot will not help
      ansible.builtin.assert:
        that: >-
          ansible_facts.hca_standing.reboot_due
          or ansible_facts.hca_standing.status in ["compliant", "not_applicable"]
        fail_msg: "This host is {{ ansible_facts.hca_standing.status }}. See {{ fabric_report_dir }}/report.md."
        quiet: true
