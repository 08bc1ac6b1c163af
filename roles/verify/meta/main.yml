---
galaxy_info:
  author: rdma.fabric maintainers
  description: Prove that RDMA traffic flows between the hosts
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
