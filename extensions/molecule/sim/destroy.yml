---
- name: Destroy
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Remove the simulated hosts
      ansible.builtin.command:
        argv: ["{{ ansible_playbook_python }}", -m, tests.tools.molecule_fleet, destroy]
        chdir: "{{ playbook_dir }}/../../.."
      changed_when: true
