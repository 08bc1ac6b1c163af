---
galaxy_info:
  author: rdma.fabric maintainers
  description: Make SR-IOV VFs, give them MACs and GUIDs, and have them come back after a reboot
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
