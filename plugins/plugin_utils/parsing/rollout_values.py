"""The values of the rollout's variables."""

from __future__ import annotations

import datetime
import re
import shlex
from typing import Any

from . import values
from .entries import BadValue, at, shown

ROLES = ("storage", "guests", "subnet-manager")
# `true` leaves this out: a site that wrote it for release 1.0.0 never agreed to a restart of its DPUs.
DPU = "dpu"
_UNITS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400}


def seconds(value: Any) -> float:
    match = re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]+)?) ?([smhd]?)", str(value).strip().lower())
    if not match:
        raise BadValue(f"{shown(value)} is not a length of time. Give seconds, or write it like 90s, 15m or 4h.")
    return float(match[1]) * _UNITS[match[2]]


def deadline(value: Any, start: float) -> float:
    """Read a time of day, a date and time, or a length of time from the start, as seconds since the epoch."""
    if isinstance(value, int | float):
        raise BadValue(f'YAML read this as the number {value}. Write a time in quotes, like "18:30", or like 4h.')
    text = str(value).strip()
    if text[-1:].lower() in "smhd":
        return start + seconds(text)
    try:
        if re.fullmatch(r"[0-9]{1,2}:[0-9]{2}", text):
            hour, minute = map(int, text.split(":"))
            return _next_time_of_day(datetime.time(hour, minute), start)
        return datetime.datetime.fromisoformat(text.replace("Z", "+00:00")).timestamp()
    except ValueError:
        raise BadValue(f'{shown(value)} is not a time. Write it like "06:00", "2027-01-15 06:00" or 4h.') from None


def _next_time_of_day(time: datetime.time, start: float) -> float:
    """Go by the local clock, whose offset may change overnight. An hour that is repeated has two folds."""
    today = datetime.datetime.fromtimestamp(start).astimezone().date()
    days = (today, today + datetime.timedelta(days=1))
    moments = (datetime.datetime.combine(day, time.replace(fold=fold)).timestamp() for day in days for fold in (0, 1))
    return next(moment for moment in moments if moment > start)


def wave_sizes(value: Any) -> tuple[values.Share, ...]:
    sizes = values.words(values.share)(value)
    if not sizes or not all(size.amount for size in sizes):
        raise BadValue('a wave of no hosts would never end. Write it like [1, "10%", "25%"].')
    return sizes


def window(value: Any) -> values.Share:
    size = values.share(value)
    if not size.amount:
        raise BadValue('a window of no hosts would let none through. Write it like 50 or "5%", or leave it unset.')
    return size


def group_limits(value: Any) -> dict[str, int]:
    if not isinstance(value, dict):
        raise BadValue(f'{shown(value)} is not a mapping. Write it like {{"storage_pair*": 1}}.')
    limits = {}
    for group, limit in value.items():
        with at(group):
            limits[group] = at_least_one(limit)
    return limits


def at_least_one(value: Any) -> int:
    if not values.count(value):
        raise BadValue("0 would let no host through. Give 1 or more.")
    return values.count(value)


def consent(value: Any) -> tuple[str, ...]:
    if str(value).lower() in ("true", "yes", "false", "no"):
        return ROLES if values.boolean(value) else ()
    return values.words(values.one_of((*ROLES, DPU)))(value)


def command(value: Any) -> tuple[str, ...]:
    try:
        return tuple(shlex.split(value)) if isinstance(value, str) else values.several(values.text)(value)
    except ValueError as error:
        raise BadValue(f"{error}. Give the command as a list of words.") from None
