---
galaxy_info:
  author: rdma.fabric maintainers
  description: Install the RDMA driver stack and the tools
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
