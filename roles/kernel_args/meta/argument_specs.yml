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
          - The kernel arguments that must be C(present) or C(absent). See C(docs/kernel-arguments.md).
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
          - Your own matrix rows, or YAML or CSV files of them. A row says which firmware goes
            with a driver. See C(docs/policy.md).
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
          - Your own rules. They apply to hosts with an RDMA device. See C(docs/extending.md).
          - A list, or one entry alone. Variables named C(fabric_rules__SUFFIX) add to it.
        type: raw
      fabric_waivers:
        description:
          - Findings that you accept, so that they do not fail the host. See C(docs/policy.md).
          - A list, or one entry alone. Variables named C(fabric_waivers__SUFFIX) add to it.
        type: raw
      fabric_severity:
        description:
          - Rule names, each with the severity that its findings should have.
        type: dict
      fabric_peers:
        description:
          - Which similar hosts this host is compared with, and which values are compared. See
            C(docs/peers.md).
        type: dict
      fabric_gather:
        description:
          - 'Further facts to gather and report, which take longer: C(security), C(nvconfig),
            C(part_number), C(reporters), C(usage), C(link), C(roce), C(pcie), C(bluefield_mode).
            See C(docs/facts.md).'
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
          - Accept a held host as it is, and try a failed activation again. Set it for one run.
            See C(docs/recovery.md).
          - By default C(false).
        type: bool
      fabric_fail_on_blocked:
        description:
          - In your own play, fail a host that has a blocked step or is deferred. See C(docs/pipelines.md).
          - By default C(false).
        type: bool
      fabric_snapshot:
        description:
          - A snapshot or sos report to audit. The host itself is not contacted. See C(docs/snapshots.md).
        type: path
      fabric_knowledge:
        description:
          - Files or folders with a newer matrix, bulletins or other knowledge. See C(docs/knowledge.md).
          - A list, or one entry alone. Variables named C(fabric_knowledge__SUFFIX) add to it.
        type: list
        elements: raw
      fabric_state_dir:
        description:
          - The controller's folder for the journals and backups of stateless nodes.
          - By default C(fabric-state).
        type: path
      fabric_cache_dir:
        description:
          - The controller's folder for downloaded and unpacked images. See C(docs/firmware-images.md).
          - By default C(rdma-fabric) in C($XDG_CACHE_HOME) or C(~/.cache).
        type: path
      fabric_keep_on:
        description:
          - A host that stores the reports and the state, if the controller loses its files
            after each job. See C(docs/pipelines.md).
        type: raw
      fabric_plan:
        description:
          - A C(report.json) that you have reviewed. A host is refused if it needs a step that
            this report lacks.
        type: path
      fabric_deadline:
        description:
          - 'The rollout starts no host after this time: C("06:00"), C("2027-01-15 06:00") or
            C(4h).'
        type: str
      fabric_take_over:
        description:
          - Take over the hosts that another run has claimed. Set it only if that run is dead.
            See C(docs/recovery.md).
          - By default C(false).
        type: bool
