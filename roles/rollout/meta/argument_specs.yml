---
argument_specs:
  main:
    short_description: Bring hosts to the policy, with one reset or reboot
    description:
      - Stages all changes, drains the host, activates once, verifies, returns it to service and reports.
      - The batches of the play's C(serial) are the waves.
      - Every variable of docs/policy.md applies, and is checked before a host is contacted. These are the main ones.
    author: rdma.fabric maintainers
    options:
      fabric_firmware:
        description: The firmware that cards are to run. Only the cards that it selects are flashed.
        type: raw
      fabric_firmware_images:
        description: Folders, files and URLs of firmware images.
        type: raw
      fabric_manage:
        description: What this run may change, of V(firmware), V(nvconfig), V(sriov), V(kernel_args) and V(driver).
        type: raw
      fabric_activate:
        description: What may interrupt a host, of V(never), the default, V(reset), V(reboot) and V(auto).
        type: raw
      fabric_scheduler:
        description: What drains a host, of V(none), the default, V(slurm), V(kubernetes) and V(external).
        type: raw
      fabric_fail_on:
        description: What fails a host, of V(error), the default, V(warning) and V(never).
        type: raw
      fabric_report_dir:
        description: The folder for the reports, on the controller. By default C(./fabric-report).
        type: raw
