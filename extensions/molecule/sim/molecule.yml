---
# Firmware remediation on simulated hosts, through the installed collection. `make molecule-sim` runs it.
dependency:
  enabled: false
ansible:
  env:
    ANSIBLE_CONNECTION_PLUGINS: ${MOLECULE_PROJECT_DIRECTORY}/tests/sim/connection_plugins
  executor:
    backend: ansible-playbook
    args:
      ansible_playbook:
        - --inventory=${MOLECULE_EPHEMERAL_DIRECTORY}/cluster/fleet/inventory.yml
prerun: false
scenario:
  test_sequence:
    - create
    - check
    - verify untouched.yml
    - converge
    - idempotence
    - verify
    - destroy
