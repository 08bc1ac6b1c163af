---
- name: Create
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Make the simulated hosts and their images
      ansible.builtin.command:
        argv: ["{{ ansible_playbook_python }}", -m, tests.tools.molecule_fleet, create]
        chdir: "{{ playbook_dir }}/../../.."
      changed_when: true
