---
galaxy_info:
  author: rdma.fabric maintainers
  description: Store firmware and its settings on RDMA adapters
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
