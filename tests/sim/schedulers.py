"""A stand-in Slurm for the controller's side: `scontrol` and `squeue` over one state file for a whole fleet.

    slurm = Slurm(tmp_path / "slurm", ["node1", "node2"])
    slurm.submit("node1", seconds=2)  # pass slurm.command to the product

It follows Slurm 22.05, and runs as a script that imports nothing of the simulator, so that a call is cheap.
"""

import contextlib
import fcntl
import json
import os
import sys
import time

_UNREACHABLE = "slurm_load_node error: Unable to contact slurm controller (connect failure)"
_CONFIGURATION = "SuspendProgram          = (null)\nSuspendTime             = INFINITE\n"


@contextlib.contextmanager
def _opened(folder):
    """Yield the state under a lock. It is replaced in one step, since callers get killed."""
    path = f"{folder}/state.json"
    with open(f"{folder}/lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with open(path) as file:
            before = file.read()
        state = json.loads(before)
        yield state
        if json.dumps(state) != before:
            with open(f"{path}.new", "w") as file:
                json.dump(state, file)
            os.replace(f"{path}.new", path)


def _jobs(node, suspended=False):
    running = (job for job in node["jobs"] if job["ends"] is None or job["ends"] > time.time())
    return [job for job in running if job["suspended"] == suspended]


def _states(node):
    base = "DOWN" if node["down"] else "ALLOCATED" if _jobs(node) else "IDLE"
    return [base] + ["DRAIN"] * node["drain"] + node["flags"]


def _update(state, name, action, reason, by):
    """Return whether slurmctld would accept the change."""
    node = state["nodes"][name]
    if action == "RESUME" and ("INVALID_REG" in node["flags"] or not (node["drain"] or node["down"])):
        return False
    entry = {"time": time.time(), "node": name, "state": action, "reason": reason, "by": by}
    state["log"].append(entry | {"previous_reason": node["reason"], "busy": bool(_jobs(node))})
    changes = {"RESUME": {"drain": False, "down": False}, "DRAIN": {"drain": True}, "DOWN": {"down": True, "jobs": []}}
    node.update(changes[action], reason=reason)
    return True


class Slurm:
    def __init__(self, folder, nodes):
        self._folder = os.path.abspath(folder)
        os.makedirs(folder)
        idle = {"drain": False, "down": False, "reason": None, "jobs": [], "flags": []}
        with open(f"{folder}/state.json", "w") as file:
            json.dump({"nodes": dict.fromkeys(nodes, idle), "log": [], "faults": [], "last_job": 0}, file)
        for program in ("scontrol", "squeue"):
            with open(f"{folder}/{program}", "w") as file:
                file.write(f'#!/bin/sh\nexec "{sys.executable}" -IS "{__file__}" "{self._folder}" {program} "$@"\n')
            os.chmod(f"{folder}/{program}", 0o755)
        self.command = [f"{self._folder}/scontrol"]

    @classmethod
    def open(cls, folder):
        """Return the Slurm that an earlier process has made."""
        slurm = cls.__new__(cls)
        slurm._folder = os.path.abspath(folder)
        return slurm

    def submit(self, node, seconds=None, suspended=False, also_on=()):
        """Start a job that ends after some seconds, which are its time limit, or never."""
        with _opened(self._folder) as state:
            state["last_job"] += 1
            ends = None if seconds is None else time.time() + seconds
            for name in (node, *also_on):
                state["nodes"][name]["jobs"].append({"id": state["last_job"], "ends": ends, "suspended": suspended})

    def end_jobs(self, node):
        with _opened(self._folder) as state:
            state["nodes"][node]["jobs"] = []

    def drain(self, node, reason, state="DRAIN"):
        """Mark a node DRAIN or DOWN, as an administrator or an earlier run did."""
        with _opened(self._folder) as whole:
            _update(whole, node, state, reason, "administrator")

    def set_flags(self, node, *flags):
        """Give a node flags that Slurm sets by itself, such as REBOOT_REQUESTED. They stay until set again."""
        with _opened(self._folder) as state:
            state["nodes"][node]["flags"] = flags

    def resume(self, node):
        with _opened(self._folder) as state:
            _update(state, node, "RESUME", None, "administrator")

    def fail(self, verb="show", node=None, after=0, times=None, empty=False):
        """Make `show`, `config`, `update` or `squeue` fail, or succeed in silence. With a node, only calls for it."""
        with _opened(self._folder) as state:
            state["faults"].append({"verb": verb, "node": node, "after": after, "times": times, "empty": empty})

    def heal(self):
        with _opened(self._folder) as state:
            state["faults"] = []

    def state(self, node):
        """Return a node's base state and flags, such as {"IDLE", "DRAIN"}."""
        with _opened(self._folder) as state:
            return set(_states(state["nodes"][node]))

    def reason(self, node):
        with _opened(self._folder) as state:
            return state["nodes"][node]["reason"]

    def changes(self, node=None, by="scontrol"):
        """Return the log: time, node, state, reason, previous_reason, and whether the node was busy."""
        with _opened(self._folder) as state:
            return [entry for entry in state["log"] if entry["by"] == by and node in (None, entry["node"])]


def _fault(state, verb, name):
    for fault in state["faults"]:
        if fault["verb"] != verb or fault["node"] not in (None, name) or fault["times"] == 0:
            continue
        if fault["after"]:
            fault["after"] -= 1
            continue
        fault["times"] = fault["times"] and fault["times"] - 1
        return (0, "", "") if fault["empty"] else (1, "", _UNREACHABLE)
    return None


def _describe(name, node):
    lines = [
        f"NodeName={name} Arch=x86_64 CoresPerSocket=1 ",
        f"CPUAlloc={2 * bool(_jobs(node))} CPUEfctv=2 CPUTot=2 CPULoad=0.00",
        f"NodeAddr={name} NodeHostName={name} Version=22.05.8",
        f"State={'+'.join(_states(node))} ThreadsPerCore=1 TmpDisk=0 Weight=1 Owner=N/A MCS_label=N/A",
        "Partitions=all ",
    ]
    if node["reason"]:
        lines.append(f"Reason={node['reason']} [root@{time.strftime('%Y-%m-%dT%H:%M:%S')}]")
    return "\n   ".join(lines) + "\n\n"


def _show(state, name):
    nodes = state["nodes"]
    if name and name not in nodes:
        return 1, f"Node {name} not found\n", ""
    return 0, "".join(_describe(each, nodes[each]) for each in ([name] if name else nodes)), ""


def _time_left(job):
    if job["ends"] is None:
        return "UNLIMITED"
    days, rest = divmod(int(job["ends"] - time.time()), 86400)
    hours, minutes, seconds = rest // 3600, rest // 60 % 60, rest % 60
    if days:
        return f"{days}-{hours:02}:{minutes:02}:{seconds:02}"
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"


def _queue(state, settings):
    found, lines = {}, []
    for name, node in state["nodes"].items():
        for job in _jobs(node, suspended=settings.get("--states") == "SUSPENDED"):
            found.setdefault(job["id"], (job, []))[1].append(name)
    for job, names in found.values():
        if settings.get("--nodelist") in (None, *names):
            line = settings.get("--format", "%i").replace("%i", str(job["id"])).replace("%L", _time_left(job))
            lines.append(line.replace("%N", ",".join(names)) + "\n")
    return 0, "".join(lines), ""


def _set(state, settings):
    name, action, reason = settings.get("nodename"), settings.get("state", "").upper(), settings.get("reason")
    if action in ("DRAIN", "DOWN") and not reason:
        return 1, "", "You must specify a reason when DOWNING or DRAINING a node. Request denied"
    if name not in state["nodes"]:
        return 1, "", "slurm_update error: Invalid node name specified"
    if action not in ("DRAIN", "DOWN", "RESUME") or not _update(state, name, action, reason, "scontrol"):
        return 1, "", "slurm_update error: Invalid node state specified"
    return 0, "", ""


def _answer(state, program, arguments):
    """Return the exit status, stdout and stderr."""
    words = [word for word in arguments if not word.startswith("-")]
    settings = {key.lower(): value for key, _equals, value in (word.partition("=") for word in arguments)}
    if program == "squeue":
        return _fault(state, "squeue", settings.get("--nodelist")) or _queue(state, settings)
    if words[:2] == ["show", "node"]:
        name = next(iter(words[2:]), None)
        return _fault(state, "show", name) or _show(state, name)
    if words == ["show", "config"]:
        return _fault(state, "config", None) or (0, _CONFIGURATION, "")
    if words[:1] == ["update"]:
        return _fault(state, "update", settings.get("nodename")) or _set(state, settings)
    return 1, "", f"invalid keyword: {' '.join(words[:1])}"


def _main(folder, program, *arguments):
    with _opened(folder) as state:
        status, out, err = _answer(state, program, arguments)
    sys.stdout.write(out)
    sys.stderr.write(err and f"{err}\n")
    return status


if __name__ == "__main__":
    sys.exit(_main(*sys.argv[1:]))
