"""A line on the operator's screen for each thing that a host does."""

from __future__ import annotations

from ..parsing.text import printable
from ..reports.summary import Line
from ..store.progress import Wave
from ..store.run_store import RunStore

_TONES = {"failed": "error", "deferred": "warning", "done": "good"}


def lines(store: RunStore, host: str, news: str, now: float, ending: str | None = None) -> list[Line]:
    """A role that only stages has no waves, and says nothing."""
    wave = store.wave.get()
    if not wave:
        return []
    done = len(store.ended.names())
    if wave.of is None:
        position = f"batch {wave.number}, {done} hosts done"
    else:
        part = "window" if wave.is_window else f"wave {wave.number}/{wave.of}"
        left = f", {_time_left(wave, wave.of, done, now)}" if done < wave.hosts_in_all else ""
        position = f"{part}, {done}/{wave.hosts_in_all} hosts done{left}"
    return [(printable(f"[{position}] {host}: {news}"), _TONES.get(ending or "", ""))]


def _time_left(wave: Wave, waves: int, done: int, now: float) -> str:
    """Hosts of a wave go side by side, so the waves so far are the measure. In a window, its hosts so far are."""
    if wave.number == 1 or (wave.is_window and done <= wave.hosts_before):
        return "time left unknown"
    if wave.is_window:
        seconds = (now - wave.began) / (done - wave.hosts_before) * (wave.hosts_in_all - done)
    else:
        per_wave = (wave.began - wave.rollout_began) / (wave.number - 1)
        seconds = per_wave * (waves - wave.number) + max(per_wave - (now - wave.began), 0)
    return f"about {seconds / 60:.0f} min left" if seconds >= 90 else f"about {seconds:.0f} s left"
