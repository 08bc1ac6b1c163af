---
argument_specs:
  main:
    short_description: Audit RDMA adapters against the matrix and the policy
    description:
      - Observes and judges the hosts of the play, and writes the reports. Changes nothing.
      - Every variable of docs/policy.md applies, and is checked before a host is contacted. These are the main ones.
    author: rdma.fabric maintainers
    options:
      fabric_firmware:
        description: The firmware that cards are to run.
        type: raw
      fabric_driver:
        description: The driver stack that hosts are to run.
        type: raw
      fabric_expect:
        description: How many cards and active ports a host has, and at which rate.
        type: raw
      fabric_rules:
        description: The site's own rules.
        type: raw
      fabric_waivers:
        description: Findings that are accepted, each with its reason.
        type: raw
      fabric_fail_on:
        description: What fails a host, of V(error), the default, V(warning) and V(never).
        type: raw
      fabric_report_dir:
        description: The folder for the reports, on the controller. By default C(./fabric-report).
        type: raw
