---
galaxy_info:
  author: rdma.fabric maintainers
  description: Store the IOMMU mode and other kernel arguments for the next boot
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
