---
galaxy_info:
  author: rdma.fabric maintainers
  description: Bring hosts to the policy, with one reset or reboot
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
