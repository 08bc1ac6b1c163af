---
argument_specs:
  main:
    short_description: Install the RDMA driver stack and the tools
    description:
      - Installs the driver at once, proves that the next boot will run it, and rebuilds the initramfs.
      - Neither drains nor reboots, so it is for hosts without jobs.
    author: rdma.fabric maintainers
    options:
      fabric_driver:
        description:
          - The C(stack) and C(version), with a C(repository) or an C(archive), and any of C(profile),
            C(module_packages), C(next_image) and C(tools). See C(docs/drivers.md).
          - Without a source no driver is installed.
        type: raw
      fabric_waivers:
        description: A waiver of C(adapter-unsupported) lets a release through that the vendor does not support.
        type: raw
