---
# For a repository with the policy in inventory/, on a runner that has the collection and can log in to the hosts.
# The job fails when a host does, and GitLab shows each finding as a failed test.
fabric-audit:
  variables:
    ANSIBLE_FORKS: "50"
  script:
    - >-
      ansible-playbook rdma.fabric.audit --inventory inventory --become
      --extra-vars "fabric_fail_on=error fabric_max_unreachable=2%"
  artifacts:
    when: always
    paths:
      - fabric-report/
    reports:
      junit: fabric-report/report.xml
