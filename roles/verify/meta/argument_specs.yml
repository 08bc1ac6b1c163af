---
argument_specs:
  main:
    short_description: Prove that RDMA traffic flows between the hosts
    description:
      - Pairs the hosts of the play, runs rping and perftest, writes the reports, and fails the hosts that are to blame.
      - Every variable of docs/policy.md applies, and is checked before a host is contacted. These are the main ones.
    author: rdma.fabric maintainers
    options:
      fabric_traffic:
        description: The bandwidth floor, the ports to test, further partners and the time limits.
        type: raw
      fabric_fail_on:
        description: What fails a host, of V(error), the default, V(warning) and V(never).
        type: raw
      fabric_report_dir:
        description: The folder for the reports, on the controller. By default C(./fabric-report).
        type: raw
