---
- name: Verify the check
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Compare the plan with the simulator's truth
      ansible.builtin.command:
        argv: ["{{ ansible_playbook_python }}", -m, tests.tools.molecule_fleet, untouched]
        chdir: "{{ playbook_dir }}/../../.."
      changed_when: false
