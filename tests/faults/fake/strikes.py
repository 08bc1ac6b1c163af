"""What can go wrong, or change, under a rollout. Each strike takes the trial and the host that it falls on."""

import itertools
from pathlib import Path

from tests.unit import builders
from tests.unit.rollout.fake_fleet import Killed

_serials = itertools.count()


def trouble(name):
    return lambda trial, host: host.troubles.add(name)


def _kill(trial, host):
    raise Killed


def _store_image(trial, host):
    host.store(trial.random.choice([trial.board.vulnerable, trial.board.old, trial.board.newer]))
    trial.watch.meddled(host)


def _store_setting(trial, host):
    host.settings["NUM_OF_VFS"]["next_boot"] = "0"
    trial.watch.meddled(host)


def _swap_card(trial, host):
    trial.board.put_on(host.card, trial.random.choice([None, "MT_TEST00000002"]))
    host.card.update(serial_number=f"spare-{next(_serials)}", firmware={"running": trial.board.old})
    host.store(trial.board.old)
    trial.watch.meddled(host)


def _remove_images(trial, host):
    trial.fleet.images = trial.fleet.run.images = builders.catalogue()


def _damage_journal(damage):
    """`damage` gets the lines or the entries, and returns those that are left."""

    def strike(trial, host):
        if host.facts["system"]["stateless"]:
            path = Path(trial.fleet.run.journal_path(host.name))
            if path.exists():
                path.write_text("".join(damage(trial.random, path.read_text().splitlines(keepends=True))))
        else:
            host.journal[:] = damage(trial.random, host.journal)
        trial.watch.truth[host.name].lost_record = True

    return strike


def _without_one(random, entries):
    torn = random.randrange(len(entries) or 1)
    return entries[:torn] + entries[torn + 1 :]


def _resume_by_hand(trial, host):
    if host.is_out:
        host.mark = host.mark_reason = None
        host.busy_until = trial.fleet.clock.time() + trial.random.choice([0, 600])
        trial.watch.remarked(host)


def _drain_by_hand(trial, host):
    host.mark, host.mark_reason = "foreign", "bad DIMM"
    trial.watch.remarked(host)


def _ask_for_reboot(trial, host):
    host.interruption = "The scheduler is to reboot the node."
    trial.watch.truth[host.name].run.remarked_unseen = True


def _start_long_job(trial, host):
    if not host.mark:
        host.busy_until = trial.fleet.clock.time() + 30 * 86400
        trial.watch.remarked(host)


def _next_run(**changes):
    return lambda trial, host: trial.next_run.update(changes)


def _pin_another_version(trial, host):
    trial.next_run["wanted"] = trial.board.newer


STRIKES = {
    # The controller and the connection
    "kill": _kill,
    "drop": trouble("drop"),
    "cut-off": lambda trial, host: host.disconnect(),
    # The hardware, and the site's tasks
    **{
        name: trouble(name) for name in ("burn fails", "reset fails", "port down", "lost at reboot", "after_tasks fail")
    },
    # Images and cards
    "stray image": _store_image,
    "stray setting": _store_setting,
    "images vanish": _remove_images,
    "card swapped": _swap_card,
    # The policy of the next run
    "no scheduler": _next_run(fabric_scheduler="none"),
    "no activation": _next_run(fabric_activate="never"),
    "another version": _pin_another_version,
    "rollback": _next_run(mode="rollback"),
    "release": _next_run(mode="release"),
    "no more keep-draining": _next_run(fabric_on_busy="release"),
    "another directory": _next_run(state_dir="elsewhere"),
    # Journals
    "journal lost": _damage_journal(lambda random, entries: []),
    "journal cut short": _damage_journal(lambda random, entries: entries[: random.randrange(len(entries) or 1)]),
    "journal torn": _damage_journal(_without_one),
    # The scheduler
    "resumed by hand": _resume_by_hand,
    "drained by hand": _drain_by_hand,
    "not taken back": trouble("not taken back"),
    "reboot pending": _ask_for_reboot,
    "long job": _start_long_job,
    "scheduler down": lambda trial, host: setattr(trial.fleet, "scheduler_answers", False),
    # Disks
    "full disk": trouble("full disk"),
    "full disk on the controller": lambda trial, host: trial.fill_disk(),
}
# Most harm needs a host that is out of service already, so these come up more often.
WEIGHTS = dict.fromkeys(STRIKES, 1) | {"kill": 6, "port down": 5, "stray image": 2, "journal lost": 2}
