"""Slips in a condition that JMESPath would accept, and that would make a rule which never fires."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce

from ...module_utils.machine import Data
from ..reading import values
from ..reading.entries import BadValue, shown, suggestion
from .fact_names import ANY_NAME, FACTS, OPEN, Shape

_CHAINS = ("subexpression", "index_expression", "projection", "flatten", "pipe")
_SAME_SHAPE = ("identity", "current", "index", "slice")


def proofread(node: Data, shape: Shape = FACTS) -> Shape:
    """Check a parsed expression against the shape of what it is applied to, and return the shape of its result."""
    kind, children = node["type"], node["children"]
    if kind == "field":
        return _field(node["value"], shape)
    if kind in _SAME_SHAPE:
        return shape
    if kind in _CHAINS:
        return reduce(lambda inner, child: proofread(child, inner), children, shape)
    if kind == "filter_projection":
        items = proofread(children[0], shape)
        proofread(children[2], items)
        return proofread(children[1], items)
    if kind == "value_projection":
        return proofread(children[1], proofread(children[0], shape).get(ANY_NAME, OPEN))
    if kind == "comparator":
        _comparison(node["value"], *children)
    for child in children:
        proofread(child, OPEN if kind == "expref" else shape)
    return OPEN


def _field(name: str, shape: Shape) -> Shape:
    if name in shape or ANY_NAME in shape:
        return shape[name if name in shape else ANY_NAME]
    places = sorted(_places(name, FACTS, ""), key=lambda place: place.count("."))
    if places:
        raise BadValue(f"{name} is not a fact in that place. Did you mean {places[0]}?")
    mend = suggestion(name, shape) if shape else "Nothing lies below that value."
    raise BadValue(f"{shown(name)} is not a fact. {mend} Text goes in 'single quotes', and true in `backticks`.")


def _places(name: str, shape: Shape, above: str) -> Iterator[str]:
    for key, inner in shape.items():
        if key == name:
            yield above + key
        elif inner is not OPEN:
            yield from _places(name, inner, f"{above}{key}.")


def _comparison(operator: str, left: Data, right: Data) -> None:
    for fact, literal in ((left, right), (right, left)):
        text = literal["value"] if literal["type"] == "literal" else None
        if not isinstance(text, str):
            continue
        if operator not in ("eq", "ne"):
            raise BadValue(
                f"{shown(text)} would be compared letter by letter. "
                "Use version_lt() and its kin for a version, and `backticks` for a number."
            )
        last = fact["children"][-1] if fact["type"] == "subexpression" else fact
        if last["type"] == "field" and last["value"] == "family" and values.family(text) != text:
            raise BadValue(f"the facts spell {shown(text)} as '{values.family(text)}'. Write that.")
