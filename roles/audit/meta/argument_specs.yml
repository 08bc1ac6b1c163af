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
          - The driver stack and version. See C(docs/drivers.md).
        type: dict
      fabric_firmware:
        description:
          - The firmware that cards should run. Only cards that it selects are flashed. See
            C(docs/policy.md).
          - A list, or one entry alone. Variables named C(fabric_firmware__SUFFIX) add to it.
        type: raw
      fabric_nvconfig:
        description:
          - Firmware settings, by selector. See C(docs/burning.md).
          - A list, or one entry alone. Variables named C(fabric_nvconfig__SUFFIX) add to it.
        type: raw
      fabric_sriov:
        description:
          - VFs and their identities, by selector. See C(docs/sriov.md).
          - A list, or one entry alone. Variables named C(fabric_sriov__SUFFIX) add to it.
        type: raw
      fabric_iommu:
        description:
          - 'The IOMMU mode: C(passthrough), C(translated) or C(disabled). See C(docs/kernel-arguments.md).'
        type: str
      fabric_kernel_args:
        description:
          - Kernel arguments that are C(present) or C(absent). See C(docs/kernel-arguments.md).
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
          - Other limits for error rates and modules. See C(docs/links.md).
        type: dict
      fabric_health:
        description:
          - The site's own thresholds of link health. See C(docs/health.md).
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
      fabric_snapshot:
        description:
          - A recording to audit. No connection is made. See C(docs/snapshots.md).
        type: path
      fabric_fail_on:
        description:
          - 'What fails a host: C(error), C(warning) or C(never). Unknown and unreachable hosts
            count as errors.'
          - By default C(error).
        type: str
      fabric_max_unreachable:
        description:
          - The share of unreachable hosts that is tolerated. They are still reported.
          - By default C(0).
        type: str
      fabric_knowledge:
        description:
          - Files or folders with newer or further knowledge. See C(docs/knowledge.md).
          - A list, or one entry alone. Variables named C(fabric_knowledge__SUFFIX) add to it.
        type: list
        elements: raw
      fabric_advisory:
        description:
          - CVE IDs to answer for, card by card. See C(docs/advisories.md).
        type: list
        elements: raw
      fabric_report_dir:
        description:
          - Where reports are written. See C(docs/reports.md).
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
          - How many runs that changed hosts keep their reports; 0 keeps all. See C(docs/reports.md).
          - By default C(50).
        type: str
      fabric_previous_report:
        description:
          - The report that this run is compared with. See C(docs/reports.md).
          - By default the last one in C(fabric_report_dir).
        type: path
      fabric_state_dir:
        description:
          - Where the journals and backups of stateless nodes are kept.
          - By default C(fabric-state).
        type: path
      fabric_keep_on:
        description:
          - A host that keeps reports and state for a controller that loses its files. See C(docs/pipelines.md).
        type: raw
