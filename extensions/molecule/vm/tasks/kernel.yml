---
# Asks the kernel itself, not the collection. `raw` spares the emulated CPU a start of Python for each question.
- name: Read the types of the IOMMU groups
  ansible.builtin.raw: cat /sys/kernel/iommu_groups/*/type
  register: group_types
  changed_when: false

- name: Read the command line
  ansible.builtin.raw: cat /proc/cmdline
  register: cmdline
  changed_when: false

- name: Read the VFs, once the boot is over
  ansible.builtin.raw: systemctl is-system-running --wait >/dev/null; udevadm settle; ip -json link show
  register: links
  changed_when: false

- name: Check the mode, the arguments and the MACs
  vars:
    link: "{{ dict(links.stdout | from_json | groupby('ifname')) }}"
    # From the first PF's MAC, 52:54:00:fa:b1:00, by the formula in docs/sriov.md.
    derived: ["2e:a8:05:a8:e5:00", "2e:a8:04:a8:e5:00"]
  ansible.builtin.assert:
    that:
      - group_types.stdout.split() | unique == ["identity"]
      - cmdline.stdout.split()[2:] == "ro console=ttyS0 mitigations=off intel_iommu=on iommu=pt pci=realloc".split()
      - link.enp1s0[0].vfinfo_list | map(attribute='address') | list == derived
      - link.enp2s0[0].vfinfo_list | map(attribute='address') | list == ["02:fa:b0:00:00:01"]
      # A VF's own interface has its MAC only if it was bound after the MAC was set.
      - "[link.enp1s0v0[0].address, link.enp1s0v1[0].address] == derived"
      - link.enp2s0v0[0].address == "02:fa:b0:00:00:01"
