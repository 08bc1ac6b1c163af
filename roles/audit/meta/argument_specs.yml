---
# `make docs` writes the options from the definitions of the variables. Edit only the text above them.
argument_specs:
  main:
    short_description: Audit RDMA adapters against the matrix and the policy
    description:
      - Observes and judges the hosts of the play, and writes the reports. Changes nothing.
      - Every variable is checked before a host is contacted.
    author: rdma.fabric maintainers
    options:
      fabric_driver:
        description:
          - The driver stack and version that the host should run. See C(docs/drivers.md).
        type: dict
      fabric_firmware:
        description:
          - The firmware that cards should run. A card is flashed only if an entry picks it.
            See C(docs/policy.md).
          - A list, or one entry alone. Variables named C(fabric_firmware__SUFFIX) add to it.
        type: raw
      fabric_nvconfig:
        description:
          - The firmware settings that cards should have. See C(docs/burning.md).
          - A list, or one entry alone. Variables named C(fabric_nvconfig__SUFFIX) add to it.
        type: raw
      fabric_sriov:
        description:
          - The VFs that PFs should have, with their MACs or GUIDs. See C(docs/sriov.md).
          - A list, or one entry alone. Variables named C(fabric_sriov__SUFFIX) add to it.
        type: raw
      fabric_iommu:
        description:
          - 'The IOMMU mode: C(passthrough), C(translated) or C(disabled). See C(docs/kernel-arguments.md).'
        type: str
      fabric_kernel_args:
        description:
          - The kernel arguments that must be C(present) or C(absent). See C(docs/kernel-arguments.md).
        type: dict
      fabric_pcie:
        description:
          - 'PCIe settings: read request size and ACS, by selector. See C(docs/pcie.md).'
          - A list, or one entry alone. Variables named C(fabric_pcie__SUFFIX) add to it.
        type: raw
      fabric_roce:
        description:
          - 'RoCE settings: PFC, the DSCP map and the ToS, by selector. See C(docs/roce.md).'
          - A list, or one entry alone. Variables named C(fabric_roce__SUFFIX) add to it.
        type: raw
      fabric_expect:
        description:
          - The hardware that the host should have. See C(docs/policy.md).
          - A list, or one entry alone. Variables named C(fabric_expect__SUFFIX) add to it.
        type: raw
      fabric_link_limits:
        description:
          - Your own limits for bit error rates and for the modules' sensors. See C(docs/links.md).
        type: dict
      fabric_health:
        description:
          - Your own thresholds for error counters and the other health checks. See C(docs/health.md).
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
      fabric_snapshot:
        description:
          - A snapshot or sos report to audit. The host itself is not contacted. See C(docs/snapshots.md).
        type: path
      fabric_fail_on:
        description:
          - 'The lowest severity that fails a host: C(error), C(warning) or C(never). An unknown
            or unreachable host counts as an error.'
          - By default C(error).
        type: str
      fabric_max_unreachable:
        description:
          - How many hosts (a count or a percentage) may be unreachable without failing the
            run. They are still reported.
          - By default C(0).
        type: str
      fabric_knowledge:
        description:
          - Files or folders with a newer matrix, bulletins or other knowledge. See C(docs/knowledge.md).
          - A list, or one entry alone. Variables named C(fabric_knowledge__SUFFIX) add to it.
        type: list
        elements: raw
      fabric_advisory:
        description:
          - CVE IDs. The report says which hosts and cards they affect. See C(docs/advisories.md).
        type: list
        elements: raw
      fabric_report_dir:
        description:
          - The folder for the reports. See C(docs/reports.md).
          - By default C(fabric-report).
        type: path
      fabric_report_formats:
        description:
          - The report files to write.
          - By default C(["json", "html", "csv", "xml", "prom", "md"]).
        type: list
        elements: raw
      fabric_keep_runs:
        description:
          - How many of the runs that changed hosts keep their reports. 0 keeps all. See C(docs/reports.md).
          - By default C(50).
        type: str
      fabric_previous_report:
        description:
          - The report that this run is compared with. See C(docs/reports.md).
          - By default the last one in C(fabric_report_dir).
        type: path
      fabric_state_dir:
        description:
          - The controller's folder for the journals and backups of stateless nodes.
          - By default C(fabric-state).
        type: path
      fabric_keep_on:
        description:
          - A host that stores the reports and the state, if the controller loses its files
            after each job. See C(docs/pipelines.md).
        type: raw
