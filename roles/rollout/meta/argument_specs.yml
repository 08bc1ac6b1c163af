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
      fabric_activate:
        description:
          - 'How a run may activate changes: C(never), C(reset) of cards, C(reboot), or C(auto)
            for the lightest way that is enough. See C(docs/rollouts.md).'
          - By default C(never).
        type: str
      fabric_reboot_consent:
        description:
          - 'Allows the restart of a host on which others depend: any of C(storage), C(guests),
            C(subnet-manager), or C(true) for all three. Add C(dpu) for a BlueField. See C(docs/rollouts.md).'
          - By default C(false).
        type: list
        elements: raw
      fabric_traffic:
        description:
          - Turns on the traffic test in a rollout, and holds the test's settings. See C(docs/traffic.md).
        type: raw
      fabric_scheduler:
        description:
          - 'The scheduler that drains a host: C(none), C(slurm), C(kubernetes), C(external).
            See C(docs/schedulers.md).'
          - By default C(none).
        type: str
      fabric_scheduler_host:
        description:
          - The host on which the scheduler's command runs.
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
          - On Kubernetes, also evict pods that have an C(emptyDir). Its data is lost.
          - By default C(false).
        type: bool
      fabric_before_tasks:
        description:
          - A task file to run on the drained host, before the outage.
        type: path
      fabric_after_tasks:
        description:
          - A task file to run on the verified host, before its return.
        type: path
      fabric_reboot_tasks:
        description:
          - A task file that replaces C(ansible.builtin.reboot).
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
          - What happens to a node whose jobs outlast C(fabric_drain_timeout). C(release) returns
            it to service, and C(keep-draining) leaves it for a later run. See C(docs/rollouts.md).
          - By default C(release).
        type: str
      fabric_reboot_timeout:
        description:
          - How long a host has to come back from a restart.
          - By default C(1200).
        type: str
      fabric_settle_time:
        description:
          - How long ports, VFs and mounts have to come back after a reset or restart.
          - By default C(180).
        type: str
      fabric_snapshot:
        description:
          - A snapshot or sos report to audit. The host itself is not contacted. See C(docs/snapshots.md).
        type: path
      fabric_scheduler_node:
        description:
          - The node's name in the scheduler.
          - By default the inventory name.
        type: str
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
      fabric_serial:
        description:
          - The sizes of the waves, as counts or percentages. See C(docs/rollouts.md).
          - By default C([1, "10%", "25%"]).
        type: list
        elements: raw
      fabric_window:
        description:
          - How many hosts (a count or a percentage) are in progress at once after the canaries,
            in place of waves. See C(docs/rollouts.md).
        type: str
      fabric_stage_unproven:
        description:
          - Burn an image on further hosts before any card of the fleet runs it.
          - By default C(false).
        type: bool
      fabric_max_failures:
        description:
          - How many hosts (a count or a percentage) may fail. If more fail, the rollout starts
            no further host.
          - By default C(0).
        type: str
      fabric_group_limits:
        description:
          - For each pattern of inventory groups, how many hosts of one group may be out of
            service at once.
        type: dict
      fabric_exclusive_groups:
        description:
          - 'Inventory groups that take turns: only one group at a time may have hosts out of
            service.'
          - A list, or one entry alone. Variables named C(fabric_exclusive_groups__SUFFIX) add
            to it.
        type: list
        elements: raw
      fabric_max_out_of_service:
        description:
          - How many hosts (a count or a percentage) may be out of service at once.
        type: str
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
