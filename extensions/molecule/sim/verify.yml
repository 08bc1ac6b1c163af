---
- name: Verify
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Compare the report with the simulator's truth
      ansible.builtin.command:
        argv: ["{{ ansible_playbook_python }}", -m, tests.tools.molecule_fleet, verify]
        chdir: "{{ playbook_dir }}/../../.."
      changed_when: false
