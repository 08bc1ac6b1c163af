---
- name: Destroy
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Stop the guest
      ansible.builtin.command:
        argv: ["{{ ansible_playbook_python }}", -m, tests.lab, down, --dir, "{{ molecule_ephemeral_directory }}/lab"]
        chdir: "{{ playbook_dir }}/../../.."
      changed_when: true
