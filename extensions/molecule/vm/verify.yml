---
- name: Verify
  hosts: lab
  gather_facts: false
  tasks:
    - name: Check the kernel, after a reboot that the collection had no part in
      ansible.builtin.import_tasks: tasks/kernel.yml

    - name: Make a soft-RoCE device
      ansible.builtin.raw: modprobe rdma_rxe && rdma link add rxe0 type rxe netdev enp2s0 && udevadm settle
      changed_when: true

    - name: Read its GUID from sysfs
      ansible.builtin.raw: cat /sys/class/infiniband/rxe0/node_guid
      register: guid
      changed_when: false

    - name: Hide that file, so that only ibv_devices can tell the GUID
      ansible.builtin.raw: mount --bind /dev/null /sys/class/infiniband/rxe0/node_guid
      changed_when: true

    - name: Gather facts
      rdma.fabric.hca_facts:

    - name: Show the file again
      ansible.builtin.raw: umount /sys/class/infiniband/rxe0/node_guid
      changed_when: true

    - name: Check the facts
      vars:
        device: "{{ ansible_facts.hca.other_devices[0] }}"
      ansible.builtin.assert:
        that:
          - "[device.name, device.netdev, device.software] == ['rxe0', 'enp2s0', true]"
          - device.node_guid | replace(':', '') == guid.stdout | trim | replace(':', '')
          - ansible_facts.hca.system.iommu.mode == "passthrough"
