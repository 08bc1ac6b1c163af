---
- name: Prepare
  hosts: lab
  gather_facts: false
  tasks:
    - name: Read the IOMMU groups and VF counts
      ansible.builtin.raw: cat /sys/kernel/iommu_groups/*/type /sys/class/net/enp[12]s0/device/sriov_numvfs
      register: pristine
      changed_when: false

    - name: Make sure that there is something to change
      ansible.builtin.assert:
        that: pristine.stdout.split() | unique | sort == ["0", "DMA"]

    - name: Let the coming boots outlast systemd's 90 s, as they do on a busy machine
      ansible.builtin.raw: printf 'DefaultTimeoutStartSec=900\nDefaultDeviceTimeoutSec=900\n' >>/etc/systemd/system.conf
      changed_when: true
