---
- name: Look at what the collection's own reboot brought, and reboot without it
  hosts: lab
  gather_facts: false
  vars:
    changes: "{{ (lookup('ansible.builtin.file', fabric_report_dir ~ '/report.json') | from_json).hosts.lab.changes }}"
  tasks:
    - name: Check that the rollout made the changes, with one reboot
      ansible.builtin.assert:
        that:
          - changes | map(attribute='action') | unique | sort == ["activate", "kernel_args", "sriov"]
          - changes | selectattr('action', '==', 'activate') | map(attribute='activation') | list == ["reboot"]

    - name: Check the kernel
      ansible.builtin.import_tasks: tasks/kernel.yml

    - name: Reboot
      ansible.builtin.reboot:
        reboot_timeout: 1200
