---
ancestor: null
releases:
  1.0.0:
    changes:
      release_summary: The first release.
  1.1.0:
    changes:
      minor_changes:
        - The manual has ten recipes. ``make practice`` builds simulated hosts on which to try each.
        - The summary says in a few words what a step changes, once for like cards and hosts, and what to do next.
        - Under ``--check``, ``--diff`` shows every VF of a change.
        - The playbook ``knowledge.yml`` imports the vendor's bulletins, maps and ``mlnx-fw-updater``, with no network.
        - "A knowledge file with ``adds: true`` is merged with the others of its kind."
        - MFA archives, ``mlnx-fw-updater`` and PLDM packages are sources of images, also in a folder of images.
        - Broadcom and Intel cards are flashed through devlink. PLDM records or a manifest match an image to its card.
        - Each host of a wave moves by itself, with any number of forks. One that a limit holds back gets its turn.
        - Task files with ``run_once``, ``throttle`` and the like keep their waves in lockstep, and a warning says so.
        - With ``fabric_window``, a sliding window follows the canaries. Nodes whose jobs end soonest go first.
        - "With ``fabric_on_busy: keep-draining``, short runs finish a busy cluster. ``release.yml`` lifts the drains."
        - With ``fabric_rollback``, ``rollback.yml`` also takes back settings, VFs, kernel arguments and the driver.
        - With ``fabric_power``, a host is power-cycled through Redfish or IPMI, once its BMC is proven to be its own.
        - The option ``vendors`` of ``hca_facts`` makes Broadcom's and Intel's cards adapters. Snapshots hold them all.
        - The modules ``hca_firmware`` and ``hca_reset`` flash and reset Broadcom's and Intel's cards through devlink.
        - The filter ``parse`` gives the ``board_id`` and all the ``versions`` of ``devlink_info``.
        - With ``fabric_rollback_run``, a rollback takes back one run and nothing else.
        - A host with a plan has a ``predicted`` verdict. Reports say what it fixes, introduces and leaves.
        - The option ``--check`` lists the waves and tries each plan. It finds a lost backup, or a package that must go.
        - Reports give each host's time draining, empty and in outage, with a timeline. ``--check`` estimates it.
        - A plan warns that turning the IOMMU on turns ACS on, and ``gpudirect-impaired`` shows it on a GPU host.
        - Every audit checks that programs can open the cards and lock memory, and that InfiniBand VFs come up.
        - Every audit finds link flaps, rising error counters, PCIe errors, health reporters in error and hot cards.
        - Every audit finds ACS between a GPU and its card, lost peer memory, and rails that answer ARP for each other.
        - Error counters are facts, and ``fabric_health`` changes their thresholds.
        - A host is held if its error counters rise during its change or its traffic test. That can be waived.
        - A host is held if its new driver renamed an RDMA device or lost ``nvidia_peermem``. Both can be waived.
        - With ``fabric_advisory``, an audit or ``report.yml`` answers for a CVE, card by card and exposed hosts first.
        - Findings give the vendor's condition for exposure and its score for the family. CSV and metrics have the IDs.
        - The matrix covers ConnectX-4 Lx, -5 and -6 under more drivers, by inference. ``driver-end-of-support`` is new.
        - The images to download come with their part number, their maker and where to get them.
        - The rule ``peer-outlier`` names the few hosts that differ from like hosts, as in MTU. See ``fabric_peers``.
        - The topic ``link`` of ``fabric_gather`` judges error rates, the firmware's verdict and each module's sensors.
        - With ``fabric_roce``, PFC, the DSCP map and the ToS are managed. A change of PFC waits for the drain.
        - With ``fabric_pcie``, so are the read request size and ACS redirection between a card and the GPUs.
        - The roles ``roce`` and ``pcie`` and the modules ``roce_qos`` and ``pcie_settings`` are new.
        - The playbook ``verify.yml`` lists each port's bandwidth, and names a port that is far below its peers.
        - On the page, each list of hosts opens whole and is copied as a ``--limit``. Filters narrow every section.
        - The page's search knows statuses, groups, ranges of hosts and versions. Back and Forward restore it.
        - The page shows ports and their health, outliers, bandwidth and the predicted verdict, also on a phone.
        - A run that changes hosts has an ID, in its report and its journal entries, and keeps its report in
          ``runs/ID/``.
        - The module ``hca_reset`` has ``refuse_in_use``, the playbooks' guard, and warns of a card in use without it.
        - A knowledge file of ``kind`` ``floors`` adds firmware versions below which no plan downgrades a card.
        - With ``fabric_fail_on_blocked``, the roles fail a host that has a blocked step or is put off.
        - The module ``scheduler_node_info`` tells each node's jobs, and when the last of them ends.
        - Journal entries of VFs, kernel arguments, settings, drivers and firmware hold ``before`` and ``after`` as
          data.
        - Settings that another setting unlocks are set in a second round, which the plan announces as ``deferred``.
        - The facts have ``tools``, and the errors of the vendor's tools name their release.
        - Facts and reports give a BlueField's mode, its trust level and the versions of its other components.
        - "With ``fabric_reboot_consent: [dpu]``, a BlueField in DPU mode gets its firmware without a power cycle."
        - "``fabric_reboot_consent: true`` now includes ``dpu``. A policy that has it, and activates, restarts the Arm
          system of a BlueField in DPU mode, where 1.0.0 waited for a power cycle or ran ``fabric_power_cycle_tasks``.
          Review a ``fabric_plan`` for such a host again. For the former behaviour, write
          ``[storage, guests, subnet-manager]``."
        - The module ``dpu_shutdown`` shuts a BlueField's Arm system down. ``hca_reset`` gains ``restart_dpu``.
        - The plan for a change of a BlueField's mode says what it takes away, and refuses one that cannot work.
      bugfixes:
        - A BlueField's change from NIC to DPU mode is planned with a power cycle, not with a reset.
        - The plan of a host that its BlueField restricts is blocked, where the run used to fail at the change.
        - A folded finding is true of each of its hosts. Two hosts with different CVEs waived showed both on both.
        - The page's firmware chart follows the verdict and the plan. Under a ``minimum``, newer cards were amber.
        - With ``fabric_vendors``, Broadcom's and Intel's cards are judged too, and have their place in every report.
        - Selectors have the keys ``vendor`` and ``board_id``, and ``fabric_matrix`` takes rows for those vendors.
      bugfixes:
        - A host whose only RDMA cards are not judged is ``not_applicable``, and no longer ``compliant``. It still
          passes, and the summary says how to have the cards judged.
        - A host whose active ports are on cards that are not judged has ``ports-not-counted`` in place of
          ``port-down``, and is not told to check its cables. A waiver or severity for the old rule still applies.
        - A server maker's build such as 14.32.2004 is no longer cleared of later fixes by its higher number.
        - A server maker's build that cannot be placed against a fix makes its host ``unknown``.
        - DOCA's support tables bind under the same build of MLNX_OFED too, so some mismatches are now errors.
        - The tables of DOCA 2.9.0 and 2.9.3 bind too, now that their builds are known. A policy may name them.
        - Under 24.10 drivers, ``version`` ``auto`` may thus flash a card that had only a warning before.
        - The row that ``driver-not-in-matrix`` offers no longer accepts firmware that may be older than the driver's.
        - A remedy names the version that satisfies both the bulletins and the matrix, or says that none does.
        - A card that was lost from the PCIe bus has ``pcie-errors``, and no longer ``firmware-health-failure``.
          A waiver or severity for the old rule still applies to it.
        - A rollback is blocked for a card that was flashed by other means since the burn, or whose former version is
          unknown.
        - A held host has ``host-held`` in every audit, and one that was left in an outage ``host-unverified``.
        - A host whose journal cannot be read is ``unknown``.
        - A host with only pending changes has the outcome ``staged``. ``outcome.extent`` says how far a host has come.
        - A host whose image or card changed before its turn is ``deferred`` or ``skipped``, and no longer ``done``.
        - An image or setting that something else stores during an outage is not activated, and the host is held.
        - A reviewed plan also covers the stored images that an activation would load by the way.
        - A host whose journal is lost or torn stays out of service.
        - A host that the traffic test has held returns only if it passes that test.
        - A rollback warns of each host without a journal, and fails if it finds none.
        - A stateless host is no longer left claimed by a run that could not reach it, or by two dead runs.
        - A run that cannot lift a node's drain no longer reports the node as resumed.
        - Under Secure Boot, a DKMS driver whose key is not enrolled is refused before any package changes.
        - DOCA 3 installs without ``ofed-scripts``, and from line 26.07 on ``version`` may be the line alone.
        - A change of stack is refused where the old stack has no uninstaller. It went on with nothing removed.
        - The vendor's newer packages follow an upgrade, and are not downgraded for ``tools``.
        - With dnf, the headers of the 64k, real-time, debug and Oracle kernels are found.
        - The stack ``inbox`` is refused while the host's repositories would give the vendor's rdma-core.
        - With ``when`` on a role or an imported playbook, the chosen hosts are taken and the others left out.
        - Hosts with names like ``rack 1 node`` or ``r1:n1`` are audited, and their snapshots are named like them.
        - A run that ``--start-at-task``, ``--skip-tags`` or ``--step`` left unfinished no longer exits with 0.
        - A run whose summary says that it fails no longer exits with 0.
        - The roles refuse the strategies ``free`` and ``host_pinned``, under which their results were wrong.
        - With ``any_errors_fatal``, a failed host no longer stops the others in the middle of their visits.
        - On ansible-core 2.16, ``omit`` leaves out a key or a variable. It turned the entry off.
        - A variable in the wrong case, such as ``FABRIC_FIRMWARE``, is refused. It was ignored.
        - A ``fabric_deadline`` like ``06:00`` is right across a change of daylight saving time.
        - Editing or removing the matrix, knowledge, keys or images during a run no longer costs it the final report.
        - A host with a damaged journal is ``unknown``. It stopped the whole run.
        - A site rule that compares any number or boolean with text, or misspells a key under ``usage``, is refused.
        - The warning ``firmware-autoupdate`` tells that the vendor's updater flashes at boot, and blocks firmware
          steps.
        - The next kernel is read from ``grub.cfg``. It was taken to be the newest where the first entry is another
          flavour.
        - Switchdev mode and subfunctions keep a card from being reset, and must be back after a reboot.
        - VFs that are stored in switchdev mode come back in it. Until they are stored anew, they raise
          ``lost-at-reboot``.
        - An audit, a snapshot or check mode no longer queries a card that is being changed. That could cancel a burn.
        - An encrypted image is no longer journalled as verified with mstflint 4.31 and later.
        - A host that its BlueField restricts is also found with mstflint 4.25 and older.
        - A card on which only some functions answer is read and changed through those, and no longer ``unknown``.
        - A setting that the card failed to tell is ``unknown``. It was taken for one that the card lacks.
        - A held semaphore is named, with the way to free it, and a tool that has waited for it is not run again.
        - A burn that the firmware will always refuse names the cause.
        - A failed burn says if the pending image is gone.
        - A card that was only busy while its settings were written no longer needs a power cycle.
        - A reset that the card or the tool refused before it began no longer bars the next one.
        - Without root, the gaps of mstflint and mstconfig are ``denied`` with every release.
        - A ConnectX-8 is never downgraded below 40.45.1020, which NVIDIA does not support.
        - With ``auto``, no firmware is burnt for a driver whose step is blocked.
        - A changed node fails if its scheduler refuses it, or if it does not respond or get ``Ready``.
        - A node with a pending ``scontrol reboot``, or that Slurm's power saving may switch off, is not changed.
        - A card that no entry of ``fabric_firmware`` picks gets the warning ``adapter-outside-policy``.
        - A host is ``unknown`` if ``fabric_firmware`` picks none of its cards, and pins their family for another PSID.
        - With ``serial``, a role of ``include_role`` judges and reports all batches together, not the last alone.
        - A new snapshot has its date, so an old one no longer wins a merge by being audited late.
        - With ``fabric_keep_on``, a later job knows whether a host that it cannot reach came back from its restart.
        - A card whose PSID is not its original one gets the warning ``psid-changed``.
        - A hardware RDMA device whose card is not found makes the host ``unknown``. It was taken for a software device.
        - A card whose PCI files cannot be read, or a list of RDMA devices that cannot, makes the host ``unknown``.
        - A sos report that names no drivers makes the host ``unknown``, without ``adapter-without-driver``.
        - The rule ``slot-power-low`` is info, since healthy hosts log its line too.
        - The modules of DOCA 3.5, which report versions like 2607.0.100, are known as the vendor's.
        - Before line 24.04, ``OFED-internal`` counts as DOCA only on a host with a DOCA package.
        - An IPoIB child that was made with ``ip link add`` belongs to its port.
        - The traffic test measures bandwidth in the partition of the address under test.
        - The SMI device of a multi-plane card is no longer taken for idle ports, or for the card.
        - The rules ``completion-error`` and ``intel-iommu-fault`` match the lines of Linux 6.12 and 5.14.
        - The rule ``pcie-link-degraded`` names each degraded link of a card in two slots, by its own address.
        - A ConnectX-3 whose VFs the PCI layer refused is told to use ``pci=realloc``, not to set ``num_vfs`` again.
        - A kernel with the driver built in is named as the reason for ``driver-not-loaded``, and blocks an
          installation.
        - A remedy names the server maker whose image a card needs.
        - The remedies of a card name one firmware version, which is the plan's.
        - No remedy asks for a reset or reboot that the plan refuses.
        - The rule ``adapter-count`` names a replacement card, and no longer says that a card fell off the bus then.
        - The rule ``rdma-device-missing`` no longer advises loading a module that is loaded.
