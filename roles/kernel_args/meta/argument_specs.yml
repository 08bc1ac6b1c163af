---
argument_specs:
  main:
    short_description: Store the IOMMU mode and other kernel arguments for the next boot
    description:
      - Edits the boot configuration. Nothing is rebooted, so the arguments stay pending.
      - Every variable of docs/policy.md applies, and is checked before a host is contacted. These are the main ones.
    author: rdma.fabric maintainers
    options:
      fabric_iommu:
        description: One of V(passthrough), V(translated) and V(disabled).
        type: raw
      fabric_kernel_args:
        description: The lists C(present) and C(absent) of other arguments.
        type: raw
