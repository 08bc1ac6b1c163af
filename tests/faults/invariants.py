"""What must hold after any rollout, judged from the simulator's truth and the scheduler's log."""

import time

from tests.integration.clusters import BOARDS, burnt
from tests.integration.vendor_racks import VERSIONS

FOREIGN_REASON = "bad DIMM"
_VERSIONS = {family: board[2:] for family, board in BOARDS.items()} | VERSIONS


def _is_up(state):
    return state.down_until is None


def _is_sound(state):
    return _is_up(state) and all(port.up for card in state.cards for port in card.all_ports)


def _is_current(state):
    return all(card.firmware == _VERSIONS[card.family][1] for card in state.cards)


def _disturbances(host):
    """The times of a host's resets and reboots."""
    return [reset.time for reset in host.resets] + [call.time for call in host.calls("shutdown", changing=True)]


class Watch:
    def __init__(self, fleet, slurm):
        self._fleet, self._slurm = fleet, slurm
        self._foreign = [host.name for host in fleet if slurm.reason(host.name)]
        self.burns = {host.name: 1 for host in fleet}  # the most that each may get

    def _remember(self):
        self._began = time.time()
        self._holds_a_broken_host = not all(_is_sound(host.state) for host in self._fleet)
        self._boots = {host.name: host.boots for host in self._fleet}

    def check(self, run, cut_short=False):
        """Make one run and check it. One that was cut short owes no report of what it did."""
        self._remember()
        result = run()
        try:
            for host in self._fleet:
                if not cut_short:
                    host.settle()
                self._check_burns(host)
                self._check_service(host)
                assert host.boots - self._boots[host.name] <= 1, f"{host.name} was rebooted twice in one run"
            if not cut_short:
                assert result.report, "there is no report"
                self._check_budget(result.report)
                self._check_report(result)
        except AssertionError as error:
            raise AssertionError(f"{error}\n{result.output}") from error
        self._last = result
        return result

    def _check_burns(self, host):
        old, wanted = _VERSIONS[host.cards[0].family]
        assert host.cards[0].firmware in (old, wanted), f"{host.name} runs an image that was not planned"
        for burn in (burn for burn in host.burns if burn.image_version or burn.ended):  # else it has only just begun
            image = burn.image_psid, burn.image_version
            if host.cards[0].family in VERSIONS:  # a PLDM package names no board, and a failed flash has read neither
                assert not burn.flags, f"{host.name} was given an overwrite mask"
                image = image[0] or burn.card_psid, image[1] or wanted
            assert image == (burn.card_psid, wanted), f"wrong image on {host.name}"
        if host.cards[0].family == "intel-e810" and host.cards[0].activation != "reload":
            is_reloaded = any("reload" in call.line for call in host.calls("devlink"))
            assert not is_reloaded, f"{host.name} was reset, though its flash asked for more"
        assert len(burnt(host)) <= self.burns[host.name], f"{host.name} was burnt twice"

    def _check_service(self, host):
        name, state, log = host.name, host.state, self._slurm.changes(host.name)
        assert not ("ALLOCATED" in self._slurm.state(name) and _disturbances(host)), f"a job of {name} was cut short"
        if name in self._foreign:
            assert not log and self._slurm.reason(name) == FOREIGN_REASON, f"the foreign drain of {name} was touched"
            return
        for moment in _disturbances(host):
            earlier = [entry["state"] for entry in log if entry["time"] < moment]
            assert earlier[-1:] == ["DRAIN"], f"{name} was reset or rebooted while in service"
        if "DRAIN" not in self._slurm.state(name):
            assert _is_sound(state), f"{name} is in service, and broken"
            if _disturbances(host):
                looks = [call for call in host.calls("dmesg") if max(_disturbances(host)) < call.time < log[-1]["time"]]
                assert looks and _is_current(state), f"{name} went back into service unverified"

    def _check_budget(self, report):
        """The budget is 0, and one host is in progress at a time."""
        has_failed = self._holds_a_broken_host
        for name in (name for wave in report["waves"] for name in wave):
            host = self._fleet[name]
            touched = any(call.time > self._began for call in host.calls(changing=True))
            assert not (has_failed and touched), f"{name} was begun after a failure"
            has_failed |= report["hosts"][name]["outcome"]["state"] == "failed" or not _is_sound(host.state)

    def _check_report(self, result):
        for name, entry in result.report["hosts"].items():
            state, outcome = self._fleet[name].state, (entry["outcome"] or {}).get("state")
            if entry["facts"]:
                truth = [{"running": card.firmware, "stored": card.stored} for card in state.cards]
                assert [one["firmware"] for one in entry["facts"]["adapters"]] == truth, f"{name} is misreported"
            else:
                assert entry["status"] == "unreachable", f"{name} has no facts, and is {entry['status']}"
            if entry["status"] == "compliant" or outcome == "done":
                assert _is_current(state), f"{name} is reported as {entry['status']} and {outcome}"
            if (self._slurm.reason(name) or "").startswith("rdma.fabric"):
                assert entry["status"] != "compliant" and outcome != "done", f"{name} passes, and stays drained"
                assert all(step["action"] != "resume" for step in entry["changes"]), f"{name} was not resumed"
            if not _is_sound(state):
                assert name in result.report["offenders"], f"{name} is broken, and does not fail the run"
        assert bool(result.status) == bool(result.report["offenders"]), "the exit status belies the report"

    def check_end(self, stuck):
        """After the last run all is done, or else the host that is beyond help is still out of service."""
        output = self._last.output
        if stuck:
            assert "DRAIN" in self._slurm.state(stuck), f"{stuck} is back in service\n{output}"
            assert self._last.status, f"the run succeeded, although {stuck} is held\n{output}"
            return
        for host in self._fleet:
            assert _is_current(host.state), f"{host.name} was not finished\n{output}"
            assert not host.memory().held, f"a semaphore of {host.name} was left held\n{output}"
            is_out = "DRAIN" in self._slurm.state(host.name)
            assert is_out == (host.name in self._foreign), f"{host.name} stays drained for no reason\n{output}"
        assert self._last.status == 0, output
