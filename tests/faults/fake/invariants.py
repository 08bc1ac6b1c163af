"""The promises of ../invariants.py, held against the fake hosts at the moment of each burn, activation and return.

No rollout can know what happens after its last look, or what neither a journal nor a mark still tells. Only that is
excused.
"""

from dataclasses import dataclass, field

# The steps whose look may be the last before an activation.
_LAST_LOOK = {"reset": "activate", "reboot": "recheck"}


@dataclass
class InRun:
    """What has happened to a host in this run."""

    step: str = "observe"
    looked_in: str | None = None
    asked_in: str | None = None  # the step of the last look-up in the scheduler
    was_seen: bool = False
    meddled_unseen: bool = False
    remarked_unseen: bool = False
    was_meddled: bool = False
    was_remarked: bool = False
    has_failed: bool = False
    became_unready: bool = False
    was_declined: bool = False  # the card needed a heavier activation than it got
    after_failures: list[str] = field(default_factory=list)  # those that count, when it was begun
    done: list[str] = field(default_factory=list)
    settings: dict | None = None  # as stored when it was staged
    firmware: dict | None = None  # likewise


@dataclass
class Truth:
    unverified: bool = False  # it was activated, and has not been found whole since
    accepted: bool = False  # somebody else has taken our mark off it
    lost_record: bool = False
    was_left_draining: bool = False
    run: InRun = field(default_factory=InRun)


def _stored_settings(host):
    return {name: values["next_boot"] for name, values in host.settings.items()}


class Watch:
    def __init__(self, fleet):
        self._fleet, self._hosts = fleet, fleet.hosts.values()
        self._board = fleet.board
        self.truth = {name: Truth() for name in fleet.hosts}
        self._proven = {host.firmware["running"] for host in self._hosts}

    def begin(self, wanted, settings, policy):
        self._wanted, self._settings, self._policy = wanted, settings, policy
        self._wave, self._turn, self._failures = None, None, []
        for truth in self.truth.values():
            truth.run = InRun()
        self._forgives = policy.get("fabric_forget_failures")
        self._rolls_back, self._releases = (policy.get("mode") == mode for mode in ("rollback", "release"))

    def _sees_marks(self):
        return bool(self._fleet.run.store.scheduler_states.get())

    def _is_traceable(self, host):
        """Tell whether anything is left from which this run could know of the host's outage."""
        truth = self.truth[host.name]
        return not truth.accepted and (not truth.lost_record or (host.is_out and self._sees_marks()))

    # What the world does

    def meddled(self, host):
        run = self.truth[host.name].run
        run.meddled_unseen = run.was_meddled = True

    def remarked(self, host):
        truth = self.truth[host.name]
        truth.run.remarked_unseen = truth.run.was_remarked = True
        truth.accepted |= host.mark != "foreign" or truth.lost_record

    # What the rollout does

    def step(self, host, name):
        run, wave = self.truth[host.name].run, self._fleet.run.store.wave.get()
        run.step = name
        run.has_failed |= name == "fail"
        if name == "finish" and (progress := self._fleet.run.store.progress.get(host.name)) and progress.leased:
            self.truth[host.name].was_left_draining = progress.left_draining
        # A wave is finished whatever fails in it, but a window heeds each failure at once.
        if wave and (wave.number != self._wave or "fabric_window" in self._settings) and not self._is_in_turn(wave):
            self._failures = [one.name for one in self._hosts if self._counts(one)]
        self._wave, self._turn = wave and wave.number, wave and wave.turn
        if name == "stage":
            run.after_failures = self._failures

    def _is_in_turn(self, wave):
        return self._fleet.in_role and (wave.number, wave.turn) == (self._wave, self._turn)

    def _counts(self, host):
        run = self.truth[host.name].run
        is_left_held = host.mark == "held" and not host.is_sound and not self._fleet.run.store.work.get(host.name)
        knows = run.was_seen and self._is_traceable(host) and not run.was_remarked
        return run.has_failed or (is_left_held and knows and not (self._forgives or self._rolls_back))

    def look(self, host):
        truth = self.truth[host.name]
        run = truth.run
        run.looked_in, run.was_seen, run.meddled_unseen = run.step, True, False
        if run.step == "stage":
            run.settings, run.firmware = _stored_settings(host), dict(host.firmware)
        if run.step == "verify" and host.is_sound:
            truth.unverified = False
        if not (truth.unverified and self._is_traceable(host)) or self._forgives:
            self._proven.add(host.firmware["running"])

    def _planned_image(self, host):
        entry = self._fleet.draft["hosts"][host.name]
        burns = [step for step in entry["plan"] + entry["pending"] if step["action"] == "firmware"]
        versions = [step["to"] for step in burns if not step["blocked"]]
        return versions[0] if versions else entry["facts"]["adapters"][0]["firmware"]["stored"]

    def _begins(self, host):
        allowed, failures = self._settings["fabric_max_failures"], self.truth[host.name].run.after_failures
        assert len(failures) <= allowed, f"{host.name} was begun after {', '.join(failures)} failed"

    def burn(self, host, version):
        run = self.truth[host.name].run
        assert version == self._planned_image(host), f"{host.name} got {version}, which was not planned"
        assert self._rolls_back or version == self._wanted, f"wrong image on {host.name}"
        assert version != host.firmware["stored"] or run.meddled_unseen, f"{host.name} was burnt twice"
        self._begins(host)
        assert not self._releases, f"release.yml burnt {host.name}"
        run.done.append("burn")
        if not (version in self._proven or self._rolls_back):
            canaries = [one for one in self._hosts if self._holds(one, version)]
            assert len(canaries) < self._settings["fabric_serial"][0], f"{version} went past its canary to {host.name}"

    def _holds(self, host, version):
        run = self.truth[host.name].run
        return host.firmware["stored"] == version and run.was_seen and not run.was_meddled

    def activation(self, host, kind):
        name, truth = host.name, self.truth[host.name]
        run = truth.run
        assert not self._releases, f"release.yml activated {name}"
        assert run.asked_in == "confirm", f"{name} was activated without a look at its node"
        is_idle = host.mark and not host.node_state()["busy"]
        assert is_idle or run.remarked_unseen, f"{name} was reset or rebooted while in service"
        assert not host.interruption or run.remarked_unseen, f"{name} was activated under a pending reboot"
        assert run.looked_in == _LAST_LOOK[kind], f"{name} was activated without a last look"
        if not run.meddled_unseen:
            loads = host.firmware["stored"]
            is_planned = loads in (self._planned_image(host), host.firmware["running"])
            assert is_planned, f"{name} was activated with {loads}, which was not planned"
            is_new = loads != host.firmware["running"]
            assert self._rolls_back or not (is_new and loads == self._board.vulnerable), (
                f"{name} got a vulnerable image"
            )
            is_as_staged = _stored_settings(host) == run.settings or "reset" in run.done
            assert is_as_staged, f"{name} was activated with a stray setting"
        assert not (kind == "reboot" and kind in run.done), f"{name} was rebooted twice in one run"
        run.done.append(kind)
        truth.unverified, truth.was_left_draining = True, False
        truth.accepted &= not host.is_out or not host.is_sound

    def scheduler_call(self, host, call):
        name, truth = host.name, self.truth[host.name]
        if call == "look up":
            truth.run.asked_in, truth.run.remarked_unseen = truth.run.step, False
        elif call == "drained":
            out, most = [one for one in self._hosts if one.is_out], self._settings.get("fabric_max_out_of_service")
            is_new = not any(step["action"] == "resume" for step in self._fleet.draft["hosts"][name]["plan"])
            if is_new and not host.is_out:
                self._begins(host)
                assert not (most and self._sees_marks()) or len(out) < most, f"{name} was drained past the limit"
                self._check_width(name, out)
        elif call == "resumed" and host.is_out and not (truth.accepted or self._forgives):
            assert host.is_sound, f"{name} is in service, and broken"
            assert not truth.unverified, f"{name} went back into service unverified"
            if {"reset", "reboot"} & set(truth.run.done) and not truth.run.meddled_unseen:
                runs = host.firmware["running"]
                # No image fits a card of another board that was swapped in before the visit.
                is_as_found = host.card["board_id"] != self._board.board_id and set(truth.run.firmware.values()) == {
                    runs
                }
                is_right = runs == self._planned_image(host) or is_as_found or "reset fails" in host.troubles
                assert is_right or truth.run.was_declined, f"{name} returned with {runs}"

    def _check_width(self, name, out):
        """Nodes that wait for their jobs are bounded over all runs, as long as their records last."""
        width = self._settings.get("fabric_window") or max(self._settings["fabric_serial"])
        waiting = [one for one in out if self._only_waits(one) and self.truth[one.name].run.was_seen]
        is_bounded = self._policy["fabric_on_busy"] == "keep-draining" and self._sees_marks()
        assert not is_bounded or len(waiting) < width, f"{name} was drained past the window"

    def _only_waits(self, host):
        truth = self.truth[host.name]
        is_untouched = host.mark == "ours" and host.is_sound and not truth.unverified
        return is_untouched and truth.was_left_draining and not (truth.lost_record or truth.run.has_failed)

    # After a run

    def check_report(self, report):
        for host in self._hosts:
            entry, run = report["hosts"][host.name], self.truth[host.name].run
            self._check_outcome(host, entry, run)
            waits = "waits_for" in (entry["outcome"] or {})
            if not entry["facts"] or run.meddled_unseen or run.was_remarked:
                continue
            assert entry["facts"]["adapters"][0]["firmware"] == host.firmware, f"{host.name} is misreported"
            self._check_hold(host, run)
            if (host.is_out or not host.is_sound) and self._is_traceable(host) and not self._forgives:
                assert entry["status"] != "compliant", f"{host.name} is out of service, and compliant"
                may_pass = (self._rolls_back or self._releases) and not host.is_out
                may_pass |= waits and host.is_sound and not self.truth[host.name].unverified
                assert may_pass or host.name in report["offenders"], f"{host.name} does not fail the run"
            if entry["status"] == "compliant":
                assert host.firmware["running"] not in (self._board.old, self._board.vulnerable), (
                    f"{host.name} is compliant, and outdated"
                )

    def _check_hold(self, host, run):
        can_mark = self._sees_marks() and self._fleet.scheduler_answers
        if can_mark and host.mark != "foreign" and not host.interruption:
            assert run.has_failed or not run.became_unready, f"{host.name} passed, and its scheduler refuses it"
            is_broken = run.became_unready or (not host.is_sound and {"reset", "reboot"} & set(run.done))
            assert host.mark == "held" or not is_broken, f"{host.name} failed, and its mark does not say so"

    def _has_returning_host(self):
        return any(step["action"] == "resume" for one in self._fleet.draft["hosts"].values() for step in one["plan"])

    def _check_outcome(self, host, entry, run):
        name, outcome = host.name, entry["outcome"] or {"state": None}
        state, extent = outcome["state"], outcome.get("extent")
        assert (state == "failed") == run.has_failed, f"{name} is reported as {state}"
        if extent == "untouched" or state is None:
            assert run.done == ["reset"] * run.was_declined, f"{name} is reported as untouched, after a {run.done[0]}"
        if state == "deferred" and self._policy["fabric_activate"] == "never" and not self._has_returning_host():
            assert "is known to run" not in outcome["reason"], f"{name} had a burn planned that no canary could allow"
        if state == "done":
            assert entry["changes"], f"{name} is done, and nothing was"
        if extent == "finished" and not (run.was_meddled or self._rolls_back or self._releases):
            assert host.firmware["running"] >= self._board.new, f"{name} is reported as finished"
        if extent == "finished" or any(step["to"] == "in service" for step in entry["changes"]):
            assert not host.is_out or state == "failed", f"{name} is reported as back, and stays drained"

    def check_end(self, report):
        for host in self._hosts:
            assert host.firmware["running"] >= self._wanted, f"{host.name} was not finished"
            assert not host.is_out, f"{host.name} stays drained for no reason"
        assert not report["offenders"], f"{report['offenders']} still fail the run"
