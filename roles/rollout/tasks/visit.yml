---
- name: Visit the host
  # One host's failure must not stop another in the middle of its outage. The verdict still ends such a play.
  any_errors_fatal: false
  block:
    - name: Ask fabric_scheduler_host about the node
      rdma.fabric.step: {name: rollout.look_up}
      delegate_to: "{{ rollout_scheduler_host }}"
      when: rollout_scheduler_host != inventory_hostname
      vars:
        rollout_scheduler_host: "{{ lookup('rdma.fabric.run', 'scheduler_host') }}"

    - name: Check the BMC, before anything is changed
      ansible.builtin.include_tasks: check_bmc.yml
      when: rollout_bmc_host != ""
      vars:
        rollout_bmc_host: "{{ lookup('rdma.fabric.run', 'bmc_host') }}"

    - name: Stage what interrupts nothing
      rdma.fabric.step: {name: rollout.stage}
      register: rollout_staged

    - name: Take the host out of service, and back
      ansible.builtin.include_tasks: outage.yml
      when: rollout_staged.outage

    - name: Let the host go
      rdma.fabric.step: {name: rollout.finish}

  rescue:
    - name: Keep the host out of service, with the reason
      rdma.fabric.step: {name: rollout.hold}
      delegate_to: "{{ rollout_staged.scheduler_host | default(inventory_hostname) }}"

    - name: Record the failure
      rdma.fabric.step: {name: rollout.fail}
