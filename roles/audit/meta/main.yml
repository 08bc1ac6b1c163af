---
galaxy_info:
  author: rdma.fabric maintainers
  description: Audit RDMA adapters against the matrix and the policy
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
