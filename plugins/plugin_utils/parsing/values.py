"""Readers of single values, which know what YAML does to the ones that were left unquoted."""

from __future__ import annotations

import datetime
import math
import os
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from ...module_utils.model import families
from ...module_utils.model.addresses import format_pci
from ...module_utils.model.selection import DEFAULT_VENDOR, has_wildcard
from ...module_utils.model.truth import parse_truth
from ...module_utils.model.versions import Driver, Firmware, parse_driver, parse_firmware
from .entries import BadValue, shown, suggestion

if TYPE_CHECKING:
    from ...module_utils.model.words import Stack

    class Version(Protocol):
        """A firmware version of any vendor. See `are_comparable` in model/vendors.py before ordering two."""

        def __lt__(self, other: Any, /) -> bool: ...

        def __gt__(self, other: Any, /) -> bool: ...


Value = TypeVar("Value")
Word = TypeVar("Word", bound=str)
STACKS: tuple[Stack, ...] = ("inbox", "mlnx_ofed", "mlnx_en", "doca")


def text(value: Any) -> str:
    if isinstance(value, bool):
        raise BadValue(f"YAML read this word as the boolean {str(value).lower()}. Put it in quotes.")
    if isinstance(value, int | float):
        raise BadValue(f"YAML read this as the number {value}, and may have lost part of it. Put it in quotes.")
    if not isinstance(value, str) or not value.strip():
        raise BadValue(f"{shown(value)} is not a piece of text. Give one value, in quotes.")
    return value.strip()


def boolean(value: Any) -> bool:
    truth = parse_truth(value)
    if truth is None:
        raise BadValue(f"{shown(value)} is neither true nor false. Use one of those.")
    return truth


def count(value: Any) -> int:
    digits = str(value).strip()
    if not re.fullmatch(r"[0-9]{1,9}", digits):
        raise BadValue(f"{shown(value)} is not a whole number. Give 0 or more.")
    return int(digits)


def positive(value: Any) -> float:
    digits = str(value).strip()
    if not re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", digits) or not float(digits):
        raise BadValue(f"{shown(value)} is not a number above 0. Give one, without a unit.")
    return float(digits)


@dataclass(frozen=True)
class Share:
    """A number of hosts, or a percentage of them."""

    amount: float
    is_percentage: bool = False

    def of(self, total: int) -> int:
        return math.floor(total * self.amount / 100) if self.is_percentage else int(self.amount)


def share(value: Any) -> Share:
    match = re.fullmatch(r"([0-9]{1,9})|([0-9]{1,3}(?:\.[0-9]+)?) ?%", str(value).strip())
    if not match or float(match[2] or 0) > 100:
        raise BadValue(f'{shown(value)} is neither a count nor a percentage. Write it like 3 or "5%".')
    return Share(float(match[1] or match[2]), is_percentage=bool(match[2]))


def one_of(choices: Collection[Word]) -> Callable[[Any], Word]:
    def read(value: Any) -> Word:
        if isinstance(value, bool):
            raise BadValue(f"YAML read this word as {str(value).lower()}. Use one of: {', '.join(choices)}.")
        word = str(value).strip()
        for choice in choices:
            if choice.replace("-", "_") == re.sub(r"[- ]", "_", word.lower()):
                return choice
        raise BadValue(f"{shown(word)} is not a choice here. {suggestion(word, choices)}")

    return read


def several(read: Callable[[Any], Value]) -> Callable[[Any], tuple[Value, ...]]:
    """Read a list, or one value as a list of one."""
    return lambda value: tuple(map(read, value if isinstance(value, list) else [value]))


def some(read: Callable[[Any], tuple[Value, ...]]) -> Callable[[Any], tuple[Value, ...]]:
    """Refuse an empty list, where it would silently widen or drop a rule."""

    def read_some(value: Any) -> tuple[Value, ...]:
        if value == []:
            raise BadValue("the list is empty. Give it a value, or remove the key.")
        return read(value)

    return read_some


def words(read: Callable[[Any], Value]) -> Callable[[Any], tuple[Value, ...]]:
    """Read a list, or text with commas, which is all that `-e name=a,b` can give."""
    return lambda value: several(read)(value.split(",") if isinstance(value, str) else value)


def path(value: Any) -> Path:
    """Read a path on the controller. A relative one starts at the working directory."""
    name = text(value)
    if "://" in name or "\0" in name:
        raise BadValue(f"{shown(name)} is not a path. Name a file or folder on the controller.")
    return Path(os.path.expanduser(name)).absolute()


def advisory_id(value: Any) -> str:
    """A web page or a mail may have turned the hyphens of an ID into dashes."""
    return re.sub("[\u2010-\u2015\u2212]", "-", text(value)).upper()


def date(value: Any) -> datetime.date:
    try:
        return datetime.date.fromisoformat(re.split(r"[T ]", str(value).strip())[0])
    except ValueError:
        raise BadValue(f'{shown(value)} is not a date. Write year, month and day, like "2027-03-31".') from None


def pattern(value: Any) -> str:
    expression = text(value)
    try:
        matches_anything = re.search(expression, "")
    except (re.error, RecursionError, OverflowError) as error:
        raise BadValue(f"{shown(expression)} is not a regular expression: {error}. Escape what is literal.") from None
    if matches_anything:
        raise BadValue(f"{shown(expression)} matches every line. Make it more specific.")
    return expression


def sha256(value: Any) -> str:
    digest = text(value).lower().removeprefix("sha256:")
    if not re.fullmatch(r"[0-9a-f]{64}", digest):
        raise BadValue(f"{shown(value)} is not 64 hexadecimal digits. Take it from sha256sum.")
    return digest


def vendor(value: Any) -> str:
    if value == DEFAULT_VENDOR:
        return DEFAULT_VENDOR
    from . import makers

    return makers.vendor(value)


def family(value: Any) -> str:
    """Read one of NVIDIA's families, as the knowledge base has them."""
    name = any_family(value)
    if name not in families.FAMILIES:
        raise BadValue(f"{shown(value)} is another vendor's, and only NVIDIA's families can stand here.")
    return name


def any_family(value: Any) -> str:
    if found := families.by_name(text(value)):
        return found.name
    from ...module_utils.model import makers

    if other := makers.family_by_name(value):
        return other.name
    squeezed, known = re.sub(r"[^a-z0-9]", "", value.lower()), [*families.FAMILIES, *makers.FAMILIES]
    raise BadValue(f"{shown(value)} is not an adapter family. {suggestion(squeezed, known)}")


def firmware(value: Any, of_family: str | None = None) -> Firmware:
    version = parse_firmware(value) if isinstance(value, str) else None
    if not version:
        raise BadValue(f'{shown(value)} is not a firmware version. Give all three numbers in quotes: "16.35.8002".')
    major = families.FAMILIES[of_family].firmware_major if of_family else None
    other = families.by_firmware_major(version.major)
    if not (of_family or other):
        raise BadValue(f"{version} begins with a number that no known family has. Correct it, or name the family.")
    if major and major != version.major:
        raise BadValue(
            f"{version} is firmware for {other.title if other else 'another chip'}, not for "
            f"{families.title(of_family)}, whose versions begin with {major}. Correct the version or the family."
        )
    return version


def driver(value: Any) -> Driver:
    if isinstance(value, float):
        raise BadValue(
            f'YAML read this as the number {value}, which drops a zero at the end ("24.10" becomes 24.1). '
            "Put the version in quotes."
        )
    # What ofed_info prints may be pasted as it is.
    formatted = re.sub(r"^[A-Za-z][A-Za-z_-]*-|:$", "", text(value))
    version = parse_driver(formatted)
    if not version:
        raise BadValue(f'{shown(value)} is not a driver version. Write it like "24.10-3.2.5", or "24.10" for a line.')
    if version.line[0] > 20 and not re.match(r"\d\d\.\d\d", formatted):
        raise BadValue(
            f"{formatted} is not a driver line: those are a year and a two-digit month. If a spreadsheet or YAML "
            'dropped a zero, enter the version as text: "24.10".'
        )
    return version


def device(value: Any) -> str:
    """Read a PCI address, an interface or an RDMA name, with wildcards."""
    if isinstance(value, float) and abs(value) < 1e9:
        # YAML 1.1 reads 0000:03:00.0 as a number in base 60.
        bus, slot = divmod(int(value), 60)
        guess = f"{bus // 60:04d}:{bus % 60:02d}:{slot:02d}.{round(value % 1 * 10)}"
        raise BadValue(f'YAML read this PCI address as the number {value}. Put it in quotes: "{guess}".')
    name = text(value)
    if re.search(r"[\s,]", name):
        raise BadValue(f"{shown(name)} is more than one device. Give each an entry of its own, or use a wildcard.")
    if ":" in name and not has_wildcard(name) and not format_pci(name):
        raise BadValue(f'{shown(name)} is not a PCI address. Write it like "0000:af:00.0", or "0000:af:00.*".')
    return format_pci(name) or name
