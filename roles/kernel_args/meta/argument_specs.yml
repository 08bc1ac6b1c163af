---
# `make docs` writes the options from the definitions of the variables. Edit only the text above them.
argument_specs:
  main:
    short_description: Store the IOMMU mode and other kernel arguments for the next boot
    description:
      - Edits the boot configuration. Nothing is rebooted, so the arguments stay pending.
      - Every variable is checked before a host is contacted.
    author: rdma.fabric maintainers
    options:
      fabric_iommu:
        description:
          - 'The IOMMU mode: C(passthrough), C(translated) or C(disabled). See C(docs/kernel-arguments.md).'
        type: str
      fabric_kernel_args:
        description:
          - Kernel arguments that are C(present) or C(absent). See C(docs/kernel-arguments.md).
        type: dict
      fabric_vendors:
        description:
          - 'The vendors whose cards are judged and changed: C(nvidia), C(broadcom), C(intel).
            See C(docs/vendors.md).'
          - By default C(["nvidia"]).
        type: list
        elements: raw
      fabric_matrix:
        description:
          - 'The site''s own matrix rows: a list, or YAML or CSV files. See C(docs/policy.md).'
          - A list, or one entry alone. Variables named C(fabric_matrix__SUFFIX) add to it.
        type: raw
      fabric_exclude:
        description:
          - 'Cards that are neither queried nor changed: a device, or a selector like C({family:
            bluefield3}). See C(docs/policy.md).'
          - A list, or one entry alone. Variables named C(fabric_exclude__SUFFIX) add to it.
        type: raw
      fabric_rules:
        description:
          - The site's own rules. Like the built-in ones, they apply to hosts with an RDMA device.
            See C(docs/extending.md).
          - A list, or one entry alone. Variables named C(fabric_rules__SUFFIX) add to it.
        type: raw
      fabric_waivers:
        description:
          - Findings that do not count. See C(docs/policy.md).
          - A list, or one entry alone. Variables named C(fabric_waivers__SUFFIX) add to it.
        type: raw
      fabric_severity:
        description:
          - Another severity for a rule.
        type: dict
      fabric_peers:
        description:
          - With which like hosts a host is compared, and in what. See C(docs/peers.md).
        type: dict
      fabric_gather:
        description:
          - 'Slow facts to report although no policy needs them: C(security), C(nvconfig), C(part_number),
            C(reporters), C(usage), C(link), C(roce), C(pcie). See C(docs/facts.md).'
          - A list, or one entry alone. Variables named C(fabric_gather__SUFFIX) add to it.
        type: list
        elements: raw
      fabric_tool_timeout:
        description:
          - Seconds that one query may take.
          - By default C(30).
        type: float
      fabric_stateless:
        description:
          - Whether the root file system is lost at a reboot.
          - By default detected.
        type: bool
      fabric_manage:
        description:
          - The resources that a run may change. See C(docs/policy.md).
          - By default all of them.
        type: list
        elements: raw
      fabric_firmware_images:
        description:
          - Folders, files and URLs of images. See C(docs/firmware-images.md).
          - A list, or one entry alone. Variables named C(fabric_firmware_images__SUFFIX) add
            to it.
        type: raw
      fabric_forget_failures:
        description:
          - Accept a host that an earlier run has held.
          - By default C(false).
        type: bool
      fabric_fail_on_blocked:
        description:
          - In your own play, fail a host with a blocked step, or that is put off. See C(docs/pipelines.md).
          - By default C(false).
        type: bool
      fabric_snapshot:
        description:
          - A recording to audit. No connection is made. See C(docs/snapshots.md).
        type: path
      fabric_knowledge:
        description:
          - Files or folders with newer or further knowledge. See C(docs/knowledge.md).
          - A list, or one entry alone. Variables named C(fabric_knowledge__SUFFIX) add to it.
        type: list
        elements: raw
      fabric_state_dir:
        description:
          - Where the journals and backups of stateless nodes are kept.
          - By default C(fabric-state).
        type: path
      fabric_cache_dir:
        description:
          - Where downloaded and unpacked images are kept. See C(docs/firmware-images.md).
          - By default C(rdma-fabric) in C($XDG_CACHE_HOME) or C(~/.cache).
        type: path
      fabric_keep_on:
        description:
          - A host that keeps reports and state for a controller that loses its files. See C(docs/pipelines.md).
        type: raw
      fabric_plan:
        description:
          - A reviewed C(report.json). A host is refused if it has a step that the report lacks.
        type: path
      fabric_deadline:
        description:
          - 'No host is begun after it: C("06:00"), C("2027-01-15 06:00") or C(4h).'
        type: str
      fabric_take_over:
        description:
          - Work on hosts that another run has claimed.
          - By default C(false).
        type: bool
