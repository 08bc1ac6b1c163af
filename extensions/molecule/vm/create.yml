---
- name: Create
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Boot a pristine guest
      ansible.builtin.command:
        argv: ["{{ ansible_playbook_python }}", -m, tests.lab, up, --dir, "{{ molecule_ephemeral_directory }}/lab"]
        chdir: "{{ playbook_dir }}/../../.."
      changed_when: true
