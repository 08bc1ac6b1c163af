---
argument_specs:
  main:
    short_description: Make SR-IOV VFs, give them MACs and GUIDs, and have them come back after a reboot
    description:
      - Brings each PF that O(fabric_sriov) selects to its entry. A VF that is in use is left as it is.
      - Stores the firmware settings that a count needs, and neither resets nor reboots.
    author: rdma.fabric maintainers
    options:
      fabric_sriov:
        description:
          - Entries with a selector and any of C(vfs), C(identity), C(vlan), C(spoofchk), C(trust), C(link_state)
            and C(persist). See C(docs/sriov.md).
        type: raw
      fabric_exclude:
        description: Devices or selectors that are neither queried nor changed.
        type: raw
      fabric_manage:
        description: What a run may change. Without C(nvconfig), no firmware setting is stored.
        type: raw
