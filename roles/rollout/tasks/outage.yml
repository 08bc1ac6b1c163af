---
- name: Check the BMC, if staging has shown that it is needed
  ansible.builtin.include_tasks: check_bmc.yml
  when: rollout_staged.bmc_host is defined
  vars:
    rollout_bmc_host: "{{ rollout_staged.bmc_host }}"

- name: Note which ports have addresses
  rdma.fabric.step: {name: rollout.note_endpoints}
  when: fabric_traffic is defined

- name: Keep the state before the outage
  ansible.builtin.import_tasks: keep.yml

- name: Drain
  rdma.fabric.step: {name: rollout.drain}
  delegate_to: "{{ rollout_staged.scheduler_host }}"

- name: Wait for jobs to end
  rdma.fabric.step: {name: rollout.await_jobs}
  delegate_to: "{{ rollout_staged.scheduler_host }}"
  register: rollout_drain

- name: Work on the empty host
  when: rollout_drain.empty
  block:
    - name: Run fabric_before_tasks
      ansible.builtin.include_tasks: "{{ rollout_staged.before_tasks }}"
      when: rollout_staged.before_tasks != ""

    - name: See that the node is still drained
      rdma.fabric.step: {name: rollout.confirm}
      delegate_to: "{{ rollout_staged.scheduler_host }}"

    - name: Activate
      rdma.fabric.step: {name: rollout.activate}
      register: rollout_activation

    - name: Keep the state before the restart
      ansible.builtin.import_tasks: keep.yml

    - name: Check the BMC, before the shutdown
      ansible.builtin.include_tasks: check_bmc.yml
      when: rollout_activation.bmc_host is defined
      vars:
        rollout_bmc_host: "{{ rollout_activation.bmc_host }}"

    - name: See that the node is still drained, before its restart
      rdma.fabric.step: {name: rollout.confirm}
      delegate_to: "{{ rollout_staged.scheduler_host }}"
      when: rollout_activation.restart is not none

    - name: See that only what was staged will be loaded
      rdma.fabric.step: {name: rollout.recheck}
      when: rollout_activation.restart is not none

    - name: Reboot
      ansible.builtin.reboot:
        msg: Reboot by rdma.fabric, to activate changes
        reboot_timeout: "{{ rollout_activation.timeout }}"
      when: rollout_activation.restart == "reboot" and rollout_activation.tasks == ""

    - name: Power-cycle through the BMC
      ansible.builtin.include_tasks: power_cycle.yml
      when: rollout_activation.bmc_host is defined

    - name: Restart with the site's own tasks
      ansible.builtin.include_tasks: "{{ rollout_activation.tasks }}"
      when: rollout_activation.tasks | default("") != ""

    - name: Verify
      rdma.fabric.step: {name: rollout.verify}

    - name: Prove that traffic flows
      ansible.builtin.include_role:
        name: rdma.fabric.verify
        tasks_from: gate
        rolespec_validate: false
      when: fabric_traffic is defined

    - name: Run fabric_after_tasks
      ansible.builtin.include_tasks: "{{ rollout_staged.after_tasks }}"
      when: rollout_staged.after_tasks != ""

- name: Return to service
  rdma.fabric.step: {name: rollout.resume}
  delegate_to: "{{ rollout_staged.scheduler_host }}"
