---
# Each entry begins with its topic and " - ". `make docs` writes CHANGELOG.md from this file, sorted by those topics.
ancestor: null
releases:
  1.0.0:
    changes:
      release_summary: The first release.
  1.1.0:
    release_date: "2026-12-31"
    changes:
      release_summary: >-
        Playbooks, policies, snapshots, reports and journals of 1.0.0 keep working. Every new kind of change to a host
        is opt-in. Some hosts get another verdict, because their old verdict was wrong. So audit the fleet once after
        the upgrade, and read the plan with ``--check`` before the next rollout.
      minor_changes:
        - more hardware - With ``fabric_vendors``, Broadcom's and Intel's cards are judged too, and appear in every
          report. Selectors have the keys ``vendor`` and ``board_id``.
        - more hardware - Those cards are flashed through devlink. The records of a PLDM package, or a manifest, match
          each image to its card.
        - more hardware - With ``fabric_power``, a host is power-cycled through Redfish or IPMI, once the BMC is proven
          to be its own.
        - more hardware - Reports give a BlueField's mode, its trust level and the versions of its other components.
        - "more hardware - With ``fabric_reboot_consent: [dpu]``, a BlueField in DPU mode gets its firmware without a
          power cycle."
        - more hardware - The plan for a change of a BlueField's mode says what it takes away, and refuses a change that
          cannot work.
        - manual and reports - The manual has ten recipes. ``make practice`` builds simulated hosts on which to try
          each.
        - manual and reports - The summary says in a few words what each step changes, and what to do next. ``--diff``
          shows the detail.
        - manual and reports - On the page, each list of hosts can be opened, and copied as a ``--limit``. Filters
          narrow every section.
        - manual and reports - The page's search knows statuses, groups, ranges of hosts and versions. Back and Forward
          restore it.
        - manual and reports - The page shows ports and their health, outliers, bandwidth and the predicted verdict,
          also on a phone.
        - rollouts - Each host of a wave moves by itself, with any number of forks. A host that a limit holds back
          begins as soon as another returns.
        - rollouts - With ``fabric_window``, a sliding window follows the canaries. Nodes whose jobs end soonest go
          first.
        - "rollouts - With ``fabric_on_busy: keep-draining``, short runs from a timer finish a busy cluster.
          ``release.yml`` lifts their drains."
        - rollouts - Task files with ``run_once``, ``throttle`` and the like keep their waves in lockstep. A warning
          says so.
        - rollouts - A host is held if its error counters rise during its change or its traffic test. You can waive
          that.
        - rollouts - A host is held if its new driver renamed an RDMA device or lost ``nvidia_peermem``. You can waive
          both.
        - rollouts - With ``fabric_rollback``, ``rollback.yml`` also takes back firmware settings, VFs, kernel
          arguments and the driver.
        - rollouts - With ``fabric_rollback_run``, a rollback takes back one run and nothing else.
        - rollouts - A run that changes hosts has an ID, and keeps its report in ``runs/ID/``.
        - plans - Each host with a plan has a ``predicted`` verdict. Reports say what the plan fixes, introduces and
          leaves.
        - plans - A run with ``--check`` lists the waves and tries each plan. It finds a lost backup, or a package that
          would have to go.
        - plans - Reports give each host's time draining, empty and in outage, with a timeline. ``--check`` estimates
          those times.
        - plans - A plan warns that turning the IOMMU on also turns ACS on.
        - plans - The list of images to download gives each image's part number, its maker and where to get it.
        - health - Every audit checks that programs can open the cards and lock memory, and that InfiniBand VFs come up.
        - health - Every audit finds link flaps, rising error counters, PCIe errors, health reporters in error and hot
          cards. ``fabric_health`` changes the thresholds.
        - health - Every audit finds ACS between a GPU and its card, lost peer memory, and interfaces that answer ARP
          for each other.
        - health - The rule ``peer-outlier`` names the few hosts that differ from similar hosts, for example in their
          MTU.
        - "health - With ``fabric_gather: [link]``, the audit judges error rates, the firmware's verdict on each link,
          and each module's sensors."
        - health - The playbook ``verify.yml`` lists each port's bandwidth, and names a port that is far below its
          peers.
        - knowledge - With ``fabric_advisory``, an audit or ``report.yml`` says which cards a CVE affects. Exposed hosts
          come first.
        - knowledge - Findings give the vendor's condition for exposure, and its score for the card's family. The CSV
          file and the metrics have the CVE IDs.
        - knowledge - The playbook ``knowledge.yml`` imports the vendor's bulletins, firmware maps and
          ``mlnx-fw-updater``, with no network.
        - "knowledge - A knowledge file with ``adds: true`` is merged with the others of its kind."
        - knowledge - A knowledge file of the kind ``floors`` names firmware versions below which no plan downgrades a
          card.
        - knowledge - The matrix covers ConnectX-4 Lx, -5 and -6 under more drivers, by inference.
        - knowledge - The rule ``driver-end-of-support`` tells when the vendor's support for a driver has ended.
        - settings - With ``fabric_roce``, the collection manages PFC, the DSCP map and the ToS. A change of PFC waits
          for the drain.
        - settings - With ``fabric_pcie``, it manages the read request size, and ACS redirection between a card and the
          GPUs.
        - settings - A firmware setting that another setting unlocks is set by a second run. The plan announces that.
        - firmware - MFA archives, ``mlnx-fw-updater`` and PLDM packages are sources of images, also inside a folder of
          images.
        - firmware - The facts have the release of each vendor tool, and each error of a tool names its release.
        - your own plays - The roles ``roce`` and ``pcie`` are new, and so are the modules ``roce_qos`` and
          ``pcie_settings``.
        - your own plays - With ``refuse_in_use``, the module ``hca_reset`` refuses a card that is in use. Without it,
          the module warns.
        - your own plays - With ``fabric_fail_on_blocked``, the roles fail a host that has a blocked step or is
          deferred.
        - your own plays - The module ``scheduler_node_info`` tells each node's jobs, and when the last job ends.
        - your own plays - Journal entries hold the state ``before`` and ``after`` each change as data.
        - your own plays - The modules ``hca_facts``, ``hca_firmware`` and ``hca_reset`` handle Broadcom's and Intel's
          cards too.
        - your own plays - The module ``dpu_shutdown`` shuts a BlueField's Arm system down. ``hca_reset`` has the option
          ``restart_dpu``.
        - your own plays - The filter ``parse`` gives the ``board_id`` and all ``versions`` of ``devlink_info``.
      bugfixes:
        - verdicts - A host whose only RDMA cards are not judged is ``not_applicable``. It used to be ``compliant``. It
          still passes, and the summary says how to have the cards judged.
        - verdicts - A host whose active ports are on cards that are not judged has ``ports-not-counted`` in place of
          ``port-down``. A waiver or severity for the old rule still applies.
        - verdicts - A server maker's build such as 14.32.2004 is reported as vulnerable. Its higher number had cleared
          it of later fixes.
        - verdicts - A server maker's build makes its host ``unknown`` if it cannot be told whether the build has a fix.
        - "verdicts - DOCA's support tables also apply to the same build of MLNX_OFED, and the tables of DOCA 2.9.0 and
          2.9.3 now apply too. So some mismatches that were warnings are errors. **Under a 24.10 driver,
          ``version: auto`` may now flash such a card.**"
        - verdicts - A held host has the error ``host-held`` in every audit. A host that was left in an outage has the
          error ``host-unverified``.
        - verdicts - A host whose journal is damaged or cannot be read is ``unknown``. A damaged journal used to stop
          the whole run.
        - verdicts - A host is ``unknown`` if ``fabric_firmware`` picks none of its cards, and pins a version of their
          family for another PSID.
        - verdicts - A card that no entry of ``fabric_firmware`` picks gets the warning ``adapter-outside-policy``.
        - verdicts - A card whose PSID is not its original PSID gets the warning ``psid-changed``.
        - verdicts - A host on which the vendor's updater flashes at boot gets the warning ``firmware-autoupdate``. Its
          firmware steps are blocked.
        - verdicts - A host is ``unknown`` if the card of a hardware RDMA device is not found. That device was taken for
          a software device.
        - verdicts - A host is ``unknown`` if a card's PCI files, or the list of RDMA devices, cannot be read.
        - verdicts - A host is ``unknown`` if its card fails to tell a firmware setting. The card was taken to lack that
          setting.
        - verdicts - A sos report that names no drivers makes its host ``unknown``. It used to raise
          ``adapter-without-driver``.
        - verdicts - A card on which only some functions answer is read and changed through those functions. It used to
          be ``unknown``.
        - verdicts - A card that was lost from the PCIe bus has ``pcie-errors`` in place of ``firmware-health-failure``.
          A waiver or severity for the old rule still applies to it.
        - verdicts - The rule ``slot-power-low`` is info, because healthy hosts log its line too.
        - verdicts - The rules ``completion-error`` and ``intel-iommu-fault`` also match the log lines of Linux 6.12
          and 5.14.
        - verdicts - For a card in two slots, ``pcie-link-degraded`` names each degraded link by its own address.
        - verdicts - VFs in switchdev mode raise ``lost-at-reboot`` until a run stores them again. After that they come
          back in that mode.
        - verdicts - The modules of DOCA 3.5, which report versions like 2607.0.100, are recognised as the vendor's.
        - verdicts - Before driver line 24.04, ``OFED-internal`` counts as DOCA only on a host that has a DOCA package.
        - verdicts - The next kernel is read from ``grub.cfg``. It was taken to be the newest kernel, even if the first
          entry booted another flavour.
        - verdicts - An IPoIB child that was made with ``ip link add`` counts as part of its port.
        - verdicts - The SMI device of a multi-plane card is no longer taken for idle ports, or for the card itself.
        - verdicts - A host that its BlueField restricts is also recognised with mstflint 4.25 and older.
        - verdicts - With ``serial``, a role from ``include_role`` judges and reports all batches together. It reported
          only the last batch.
        - verdicts - A new snapshot holds its date. So an old snapshot no longer wins a merge by being audited late.
        - exit status - A run that ``--start-at-task``, ``--skip-tags`` or ``--step`` left unfinished no longer exits
          with 0.
        - exit status - A run with no inventory, as after a mistyped ``-i``, is refused. It used to audit the controller
          alone, and exit with 0.
        - exit status - A run whose summary says that it fails no longer exits with 0.
        - exit status - A rollback warns of each host without a journal, and fails if no host has one.
        - exit status - A changed node fails if its scheduler refuses it, or if it does not respond or get ``Ready``.
        - remedies - All remedies of a card name one firmware version, which satisfies both the bulletins and the
          matrix. If no version does, they say so.
        - remedies - No remedy asks for a reset or reboot that the plan refuses.
        - remedies - A remedy names the server maker whose image a card needs.
        - remedies - The row that ``driver-not-in-matrix`` offers no longer accepts firmware that may be too old for the
          driver.
        - remedies - If the PCI layer refused the VFs of a ConnectX-3, the remedy is ``pci=realloc``.
        - remedies - The rule ``driver-not-loaded`` says so if the kernel has the driver built in. That also blocks an
          installation.
        - remedies - The rule ``adapter-count`` names a replacement card, and no longer says that a card fell off the
          bus in that case.
        - remedies - The rule ``rdma-device-missing`` no longer tells you to load a module that is loaded.
        - rollouts - A host whose changes are all pending has the outcome ``staged``. ``outcome.extent`` says how far a
          host has come.
        - rollouts - A host whose image or card changed before its turn is ``deferred`` or ``skipped``. It used to be
          ``done``.
        - rollouts - An image or setting that something else stores during an outage is not activated. The host is held.
        - rollouts - A reviewed plan also covers the stored images that an activation would load along with our changes.
        - rollouts - A host whose journal is lost or torn stays out of service.
        - rollouts - A host that the traffic test has held returns only if it passes that test.
        - rollouts - The traffic test measures bandwidth in the partition of the address under test.
        - rollouts - A stateless host is no longer left claimed by a run that could not reach it, or by two dead runs.
        - rollouts - A run that cannot lift a node's drain no longer reports the node as resumed.
        - rollouts - A node is not changed if it has a pending ``scontrol reboot``, or if Slurm's power saving may
          switch it off.
        - rollouts - A card with switchdev mode or subfunctions is not reset. Both must be back after a reboot.
        - rollouts - A ``fabric_deadline`` like ``06:00`` is right across a change of daylight saving time.
        - rollouts - A run still writes its final report if you edit or remove the matrix, knowledge, keys or images
          meanwhile.
        - rollouts - With ``fabric_keep_on``, a later job knows whether an unreachable host came back from its restart.
        - rollouts - A rollback is blocked for a card that was flashed by other means since our burn, or whose former
          version is unknown.
        - firmware - An audit, a snapshot or check mode no longer queries a card that is being changed. That could
          cancel a burn.
        - firmware - A ConnectX-8 is never downgraded below 40.45.1020, which NVIDIA does not support.
        - firmware - With ``auto``, no firmware is burnt for a driver whose installation is blocked.
        - firmware - With mstflint 4.31 and later, an encrypted image is no longer journalled as verified.
        - firmware - If a semaphore is held, the error names it and says how to free it. The tool is not run again.
        - firmware - A failed burn says so if the firmware will always refuse the image, or if the pending image is
          gone.
        - firmware - A card that was only busy while its settings were written no longer needs a power cycle.
        - firmware - A reset that was refused before it began no longer prevents the next reset.
        - firmware - Without root, the gaps of mstflint and mstconfig have the kind ``denied`` with every release of
          those tools.
        - firmware - A BlueField's change from NIC to DPU mode is planned with a power cycle. It was planned with a
          reset.
        - firmware - The plan of a host that its BlueField restricts is blocked. The run used to fail at the change.
        - reports - A finding that is shown once for several hosts is true of each of them. Two hosts with different
          CVEs waived used to show both CVEs.
        - reports - The colours of the firmware chart follow the verdict and the plan. Under a ``minimum``, newer cards
          used to be amber.
        - drivers - Under Secure Boot, a DKMS driver whose key is not enrolled is refused before any package changes.
        - drivers - DOCA 3 installs without ``ofed-scripts``. From line 26.07 on, ``version`` may be only the line.
        - drivers - A change of stack is refused if the old stack has no uninstaller. It used to go on with nothing
          removed.
        - drivers - The vendor's newer packages follow an upgrade, and are not downgraded for ``tools``.
        - drivers - With dnf, the headers of the 64k, real-time, debug and Oracle kernels are found.
        - drivers - The stack ``inbox`` is refused while the host's repositories would give the vendor's rdma-core.
        - your own plays - With ``when`` on a role or an imported playbook, the run takes the chosen hosts and leaves
          the others out.
        - your own plays - The roles refuse the strategies ``free`` and ``host_pinned``, under which their results were
          wrong.
        - your own plays - With ``any_errors_fatal``, a failed host no longer stops the others in the middle of their
          changes.
        - policy - Hosts with names like ``rack 1 node`` or ``r1:n1`` are audited, and their snapshots get those names.
        - policy - On ansible-core 2.16, ``omit`` leaves out a key or a variable. It used to turn the whole entry off.
        - policy - A variable in the wrong letter case, such as ``FABRIC_FIRMWARE``, is refused. It used to be ignored.
        - policy - A site rule is refused if it compares a number or boolean with text, or misspells a key under
          ``usage``.
