---
argument_specs:
  main:
    short_description: Store firmware and its settings on RDMA adapters
    description:
      - Burns images and writes settings. Nothing is reset or rebooted, so they stay pending.
      - Every variable of docs/policy.md applies, and is checked before a host is contacted. These are the main ones.
    author: rdma.fabric maintainers
    options:
      fabric_firmware:
        description: The firmware that cards are to run. Only the cards that it selects are flashed.
        type: raw
      fabric_firmware_images:
        description: Folders, files and URLs of firmware images.
        type: raw
      fabric_nvconfig:
        description: The firmware settings that cards are to have.
        type: raw
