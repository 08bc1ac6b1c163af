---
# `make docs` writes the options from the definitions of the variables. Edit only the text above them.
argument_specs:
  main:
    short_description: Bring hosts to the policy, with one reset or reboot
    description:
      - Stages all changes, drains the host, activates once, verifies, returns it to service
        and reports.
      - The batches of the play's C(serial) are the waves.
      - Every variable is checked before a host is contacted.
      - It also takes C(fabric_power), the host's BMC and its login. See C(docs/power.md).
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
      fabric_activate:
        description:
          - 'What may interrupt a host: C(never), C(reset), C(reboot), or C(auto) for the lightest
            that suffices.'
          - By default C(never).
        type: str
      fabric_reboot_consent:
        description:
          - 'C(true), or the roles that may be rebooted: C(storage), C(guests), C(subnet-manager),
            C(dpu).'
          - By default C(false).
        type: list
        elements: raw
      fabric_traffic:
        description:
          - How hosts prove that RDMA traffic flows. See C(docs/traffic.md).
        type: raw
      fabric_scheduler:
        description:
          - 'The scheduler that drains a host: C(none), C(slurm), C(kubernetes), C(external).
            See C(docs/schedulers.md).'
          - By default C(none).
        type: str
      fabric_scheduler_host:
        description:
          - Where the scheduler's command runs.
          - By default the controller if it has the command, else the node.
        type: str
      fabric_scheduler_command:
        description:
          - The scheduler's command, with its options.
          - By default C(scontrol) or C(kubectl).
        type: list
        elements: raw
      fabric_delete_emptydir_data:
        description:
          - Also evict pods that have an C(emptyDir).
          - By default C(false).
        type: bool
      fabric_before_tasks:
        description:
          - A task file to run before the host's outage.
        type: path
      fabric_after_tasks:
        description:
          - A task file to run once the host is verified.
        type: path
      fabric_reboot_tasks:
        description:
          - A task file in place of C(ansible.builtin.reboot).
        type: path
      fabric_power_cycle_tasks:
        description:
          - A task file that cuts the power, in place of C(fabric_power).
        type: path
      fabric_drain_timeout:
        description:
          - How long a run waits for a node's jobs to end.
          - By default 3600, or 0 with C(keep-draining).
        type: str
      fabric_on_busy:
        description:
          - 'What becomes of a node whose jobs outlast that: C(release) it, or C(keep-draining)
            for a later run. See C(docs/rollouts.md).'
          - By default C(release).
        type: str
      fabric_reboot_timeout:
        description:
          - How long a host has to come back.
          - By default C(1200).
        type: str
      fabric_settle_time:
        description:
          - How long ports, VFs and mounts have to come back.
          - By default C(180).
        type: str
      fabric_snapshot:
        description:
          - A recording to audit. No connection is made. See C(docs/snapshots.md).
        type: path
      fabric_scheduler_node:
        description:
          - The node's name in the scheduler.
          - By default the inventory's name.
        type: str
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
      fabric_serial:
        description:
          - The shares of the waves. See C(docs/rollouts.md).
          - By default C([1, "10%", "25%"]).
        type: list
        elements: raw
      fabric_window:
        description:
          - The share of the fleet that is in progress at any time after the canaries, in place
            of waves. See C(docs/rollouts.md).
        type: str
      fabric_stage_unproven:
        description:
          - Go past the canary with an image that no card of the fleet runs yet.
          - By default C(false).
        type: bool
      fabric_max_failures:
        description:
          - The share of failed hosts beyond which no host begins.
          - By default C(0).
        type: str
      fabric_group_limits:
        description:
          - The most hosts of each matching group that are out of service at once.
        type: dict
      fabric_exclusive_groups:
        description:
          - Groups of which only one at a time has hosts out of service.
          - A list, or one entry alone. Variables named C(fabric_exclusive_groups__SUFFIX) add
            to it.
        type: list
        elements: raw
      fabric_max_out_of_service:
        description:
          - The share of the fleet that may be out of service at once.
        type: str
      fabric_deadline:
        description:
          - 'No host is begun after it: C("06:00"), C("2027-01-15 06:00") or C(4h).'
        type: str
      fabric_take_over:
        description:
          - Work on hosts that another run has claimed.
          - By default C(false).
        type: bool
