---
namespace: rdma
name: fabric
version: 1.1.0
description: Keeps NVIDIA, Broadcom and Intel RDMA adapters on supported firmware, drivers and settings
readme: README.md
authors:
  - rdma.fabric maintainers
license:
  - GPL-3.0-or-later
tags:
  - firmware
  - hpc
  - infiniband
  - infrastructure
  - linux
  - mellanox
  - networking
  - nvidia
  - rdma
  - sriov
dependencies: {}
build_ignore:
  - ".*"
  - "*.tar.gz"
  - Makefile
  - extensions
  - fabric-baseline.yml
  - fabric-report
  - fabric-state
  - playbooks/collections
  - pyproject.toml
  - requirements
  - scripts
  - snapshots
  - tests
