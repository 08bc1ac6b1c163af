"""Writes what the manual and the roles say of the rules, the variables, the knowledge data and the report."""

import datetime
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path[:0] = [str(ROOT), str(ROOT / "playbooks" / "collections")]

from ansible_collections.rdma.fabric.plugins.module_utils.model import families  # noqa: E402
from ansible_collections.rdma.fabric.plugins.plugin_utils.engine.rules import RULES  # noqa: E402
from ansible_collections.rdma.fabric.plugins.plugin_utils.knowledge import base, bulletins, matrix  # noqa: E402
from ansible_collections.rdma.fabric.plugins.plugin_utils.knowledge.advisories import Advisory  # noqa: E402
from scripts import changelog_page, report_schema, variable_docs  # noqa: E402

NOTICE = "<!-- `make docs` writes this page. Change the data or scripts/generate_docs.py instead. -->"
NOT_THE_VENDORS = ("site", "vendor-table-copy")

RULES_PAGE = """\
# Rules

Every finding names one of these rules. The names never change. A host with an error is `noncompliant`, unless you waive
the error. `fabric_waivers` accepts a finding, and `fabric_severity` changes a rule's severity: see
[policy](policy.md#waivers-and-severities). To add a rule, see [extending](extending.md).

The cure is the kind of change that removes the finding. It is `firmware` only if a source shows that flashing helps.
The tables give the usual severity and cure. A single finding can have others.

## Checks

{checks}

## What could not be read

Each of these makes a host `unknown` or `unreachable`. If the host also has an error, it is `noncompliant`. You cannot
waive these rules or change their severity.

{unknowns}

## Known faults

As of {advisories_date}.

- If only a log line shows the fault, the finding drops to info once that line is more than a week old.
- A fault marked *upstream* is judged by the kernel's version. A distribution may have patched its kernel, so there the
  finding is info, unless the log shows the fault too.
- Words in braces are filled in from the host's facts.

{advisories}

## Security bulletins

As of {bulletins_date}. Each bulletin raises `firmware-vulnerable`. Every firmware branch has its own fix, which is
written as branch.build: `35.8002` is the fix for `16.35.x`. A family that is not listed may still be affected.

{bulletins}
"""

MATRIX_PAGE = """\
# The compatibility matrix

The matrix says which firmware goes with which vendor driver, as of {date}. It holds only what a public source states.
To add rows, see [extending](extending.md). To query it in a play, see [filters](filters.md).

## How it is read

The audit compares each card's running firmware with the rows for the loaded driver. Your rows in `fabric_matrix` win
over the built-in rows. Evidence *binds* if it is strong enough for an error.
[The table of evidence](#how-much-is-first-hand) says which kinds bind.

| Case | `firmware-driver-mismatch` |
|---|---|
| The paired version, or a later build on its branch | None |
| The firmware is too old or ruled out, by evidence that binds and is for exactly this driver release | Error |
| The same, by weaker evidence or by a row for another release of the same driver line | Warning |
| A later branch | Warning; never a reason to downgrade |
| Any of these on a server maker's card, unless the row is yours | Info |
| The inbox driver, which has no pairing | None |
| No row for the family, but a row on that driver line for a family with the same branches | Inferred from that row |
| Any other vendor driver with no row for the family | None, but `driver-not-in-matrix` makes the host `unknown` |

Nothing is inferred for a family that the vendor had left on an older branch, or for a family that may be newer than the
driver. A driver build gets the same verdict whether it came as DOCA or as MLNX_OFED.

The finding `driver-not-in-matrix` shows a row that you can add. It fills in the running firmware only if a later driver
line shows that this firmware is not too old.

## How much is first-hand

A row pairs one driver release with one family's firmware. It is first-hand if the vendor's own support table, map or
statement for that release was read. {share}

{evidence}

## Pairings

`≥` marks a minimum, and `not ≤` firmware that is ruled out. A version that begins with `xx` is for any family whose
card is already on that branch. A DOCA release whose driver line is not known is listed, and never applied.

{lines}
"""


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = ["| " + " | ".join(str(cell).replace("|", r"\|") for cell in row) + " |" for row in (headings, *rows)]
    return "\n".join([lines[0], "|" + "---|" * len(headings), *lines[1:]])


def cited(text: str, source: str | None) -> str:
    return f"[{text}]({source})" if re.fullmatch(r"https?://\S+", source or "") else f"{text} ({source})"


def rules_page(knowledge: base.Knowledge) -> str:
    checks = [(f"`{name}`", one.severity, one.cure, one.summary) for name, one in RULES.items() if not one.unknown]
    unknowns = [(f"`{name}`", rule.summary) for name, rule in RULES.items() if rule.unknown]
    return RULES_PAGE.format(
        checks=table(("Rule", "Severity", "Cure", "Raised when"), checks),
        unknowns=table(("Rule", "Raised when"), unknowns),
        advisories_date=as_of(knowledge, "advisories"),
        advisories=table(("Rule", "Severity", "Cure", "From", "Says"), map(advisory_row, knowledge.advisories)),
        bulletins_date=as_of(knowledge, "bulletins"),
        bulletins=table(("Advisory", "CVSS", "Severity", "Effect", "Fixed in"), map(bulletin_row, knowledge.bulletins)),
    )


def as_of(knowledge: base.Knowledge, kind: str) -> str:
    return str(knowledge.age(datetime.date.max)["parts"][kind]["as_of"])


def advisory_row(advisory: Advisory) -> Sequence[str]:
    grounds = {"facts": advisory.when, "log": advisory.log, "*upstream*": advisory.upstream_kernel}
    return (
        f"`{advisory.rule}`",
        advisory.severity,
        advisory.cure,
        ", ".join(name for name, given in grounds.items() if given),
        f"{advisory.message} {cited(advisory.advisory or 'Source', advisory.source)}",
    )


def bulletin_row(bulletin: bulletins.Bulletin) -> Sequence[object]:
    fixes = [
        f"{families.title(family)}: {', '.join(f'{branch}.{build:04d}' for branch, build in sorted(builds))}"
        for family, builds in bulletin.fixes.items()
    ]
    fixes += [f"{families.title(gap.family)}: no public fix for some versions" for gap in bulletin.unfixed]
    name = cited(", ".join(bulletin.advisories), bulletin.source)
    scores = [f"{families.title(family)}: {score}" for family, score in bulletin.cvss_by_family.items()]
    scores += [f"{advisory}: {score}" for advisory, score in bulletin.cvss_by_advisory.items()]
    return name, "<br>".join([str(bulletin.cvss), *scores]), bulletin.severity, bulletin.effect, "<br>".join(fixes)


def matrix_page(knowledge: base.Knowledge) -> str:
    rows = Counter(row.evidence for row in knowledge.matrix.rows)
    first_hand = {name for name, one in matrix.EVIDENCE.items() if one.binds and name not in NOT_THE_VENDORS}
    evidence = [
        (f"`{name}`", one.phrase, *("yes" if test else "no" for test in (one.binds, name in first_hand)), rows[name])
        for name, one in matrix.EVIDENCE.items()
    ]
    own = [row for row in knowledge.matrix.rows if row.evidence in first_hand]
    lines, own_lines = ({one.line for row in some for one in row.drivers} for some in (knowledge.matrix.rows, own))
    return MATRIX_PAGE.format(
        date=as_of(knowledge, "matrix"),
        share=f"**{len(own)} of the {rows.total()} rows are first-hand, which is {len(own) / rows.total():.0%}.** "
        f"They are on {len(own_lines)} of the {len(lines)} driver lines.",
        evidence=table(("Evidence", "Is", "Binds", "First-hand", "Rows"), evidence),
        lines="\n\n".join(driver_lines(knowledge.matrix.rows)),
    )


def driver_lines(rows: Iterable[matrix.Row]) -> Iterator[str]:
    """Yield a heading and a table for each driver line, newest first, with a row for each release and source."""
    lines: dict[tuple[int, ...], dict[tuple[str, str, str], list[matrix.Row]]] = defaultdict(lambda: defaultdict(list))
    for row in sorted(rows, key=lambda row: row.drivers, reverse=True):
        lines[row.drivers[0].line if row.drivers else ()][release_name(row), row.evidence, row.source].append(row)
    for releases in lines.values():
        drivers = next(iter(releases.values()))[0].drivers
        yield f"### Driver line {drivers[0]._replace(build=())}" if drivers else "### Driver line not known"
        yield table(
            ("Release", "Firmware", "Evidence"),
            [
                (release, "<br>".join(dict.fromkeys(map(pairing, cells))), cited(evidence, source))
                for (release, evidence, source), cells in releases.items()
            ],
        )


def release_name(row: matrix.Row) -> str:
    builds = [str(driver) for driver in row.drivers if driver.build and str(driver) != row.release]
    return f"{row.release} ({', '.join(builds)})" if builds else row.release


def pairing(row: matrix.Row) -> str:
    sign = {"minimum": "≥ ", "unsupported": "not ≤ "}.get(row.kind, "")
    versions = ", ".join(re.sub(r"^0\.", "xx.", str(version)) for version in row.versions)
    return f"{families.title(row.selector['family'])}: {sign}{versions}" if row.selector else versions


def policy_page() -> str:
    tables = variable_docs.policy_tables()
    return re.sub(
        r"(<!-- `make docs` writes this table: (\S+) -->\n\n)(\|.*\n)+",
        lambda match: f"{match[1]}{table(*tables[match[2]])}\n",
        (ROOT / "docs/policy.md").read_text("utf-8"),
    )


def pages() -> dict[Path, str]:
    knowledge = base.load()
    texts = {"rules.md": rules_page(knowledge), "matrix.md": matrix_page(knowledge)}
    return {
        **{ROOT / "docs" / name: f"{NOTICE}\n\n{text}" for name, text in texts.items()},
        ROOT / "CHANGELOG.md": f"{NOTICE}\n\n{changelog_page.text()}",
        ROOT / "docs/policy.md": policy_page(),
        ROOT / "docs/report.schema.json": report_schema.text(),
        **{
            role / "meta/argument_specs.yml": variable_docs.argument_specs(role)
            for role in sorted(ROOT.glob("roles/*"))
        },
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8")
        print(f"Wrote {path.relative_to(ROOT)}")
