"""CHANGELOG.md, from changelogs/changelog.yaml."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import yaml

SOURCE = Path(__file__).resolve().parent.parent / "changelogs/changelog.yaml"


def text() -> str:
    parts = ["# Changelog"]
    for version, release in reversed(yaml.safe_load(SOURCE.read_text("utf-8"))["releases"].items()):
        changes = release["changes"]
        gains, fixes = _by_topic(changes.get("minor_changes", ())), _by_topic(changes.get("bugfixes", ()))
        verdicts = fixes.pop("verdicts", None)
        parts += [f"## {version}", changes["release_summary"], *_section("What you gain", gains)]
        parts += ["### Corrected verdicts", "\n".join(verdicts)] if verdicts else []
        parts += _section("Other fixes", fixes)
    return "\n\n".join(parts).replace("``", "`") + "\n"


def _by_topic(entries: Iterable[str]) -> dict[str, list[str]]:
    topics = defaultdict(list)
    for entry in entries:
        topic, dash, change = entry.partition(" - ")
        if not dash:
            raise ValueError(f'{SOURCE.name}: begin this entry with its topic and " - ": {entry}')
        topics[topic].append(f"- {change}")
    return topics


def _section(title: str, topics: dict[str, list[str]]) -> Iterator[str]:
    if topics:
        yield f"### {title}"
    for topic, lines in topics.items():
        yield f"**{topic[0].upper()}{topic[1:]}**"
        yield "\n".join(lines)
