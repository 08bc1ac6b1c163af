"""Slips in a rule that would pass unseen: a condition that never fires, or a message that lacks its values."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import reduce
from itertools import pairwise

from ..parsing import values
from ..parsing.entries import BadValue, at, shown, suggestion
from .conditions import PLACEHOLDER, Node
from .fact_names import ANY_NAME, FACTS, LISTS, LOWER_CASE, NOT_TEXT, OPEN, WORDS, Shape

_IN_BRACES = re.compile(r"(?<!\$)\{ *([A-Za-z_][\w.\[\]]*) *\}")
_CHAINS = ("subexpression", "index_expression", "projection", "flatten", "pipe")
_SAME_SHAPE = ("identity", "current", "index", "slice")


def lint(node: Node, shape: Shape = FACTS) -> Shape:
    """Check a parsed expression against the shape of what it is applied to, and return the shape of its result."""
    kind, children = node["type"], node["children"]
    if kind == "field":
        return _field(node["value"], shape)
    if kind in _SAME_SHAPE:
        return shape
    if kind in _CHAINS:
        result = reduce(lambda inner, child: lint(child, inner), children, shape)
        if kind == "subexpression":
            _check_steps(children)
        return result
    if kind == "filter_projection":
        items = lint(children[0], shape)
        lint(children[2], items)
        return lint(children[1], items)
    if kind == "value_projection":
        return lint(children[1], lint(children[0], shape).get(ANY_NAME, OPEN))
    if kind == "comparator":
        _comparison(node["value"], *children)
    for child in children:
        lint(child, OPEN if kind == "expref" else shape)
    return OPEN


def lint_message(text: str, per_adapter: bool) -> None:
    """Check each {path.to.fact}. A single word in braces is prose, as in "mstconfig -d {device}"."""
    for found in _IN_BRACES.finditer(text):
        names = re.findall(r"\w+", found[1])
        if len(names) == 1:
            continue
        with at(found[0]):
            reduce(lambda shape, name: _field(name, shape, hint=""), names, FACTS)
            if listed := next((name for name in names[:-1] if name in LISTS), None):
                raise BadValue(f"{listed} is a list, and a message cannot look into one. Name a single value.")
            if not PLACEHOLDER.fullmatch(found[0]):
                raise BadValue("it would not be filled in. Write a path with dots and no blanks: {system.kernel}.")
            if names[0] == "adapter" and not per_adapter:
                raise BadValue("a rule with scope host has no adapter to name. Set scope: adapter.")


def _field(name: str, shape: Shape, hint: str = " Text goes in 'single quotes', and true in `backticks`.") -> Shape:
    if shape is FACTS["adapter"]["nvconfig"] and name != name.upper():
        raise BadValue(f"the facts spell {shown(name)} as {name.upper()}. Write that.")
    if name in shape or ANY_NAME in shape:
        return shape[name if name in shape else ANY_NAME]
    places = sorted(_places(name, FACTS, ""), key=lambda place: place.count("."))
    if places:
        raise BadValue(f"{name} is not a fact in that place. Did you mean {places[0]}?")
    remedy = suggestion(name, shape) if shape else "Nothing lies below that value."
    raise BadValue(f"{shown(name)} is not a fact. {remedy}{hint}")


def _places(name: str, shape: Shape, above: str) -> Iterator[str]:
    for key, inner in shape.items():
        if key == name:
            yield above + key
        elif inner is not OPEN:
            yield from _places(name, inner, f"{above}{key}.")


def _comparison(operator: str, left: Node, right: Node) -> None:
    for fact, literal in ((left, right), (right, left)):
        text = literal["value"] if literal["type"] == "literal" else None
        if not isinstance(text, str):
            continue
        if operator not in ("eq", "ne"):
            raise BadValue(
                f"{shown(text)} would be compared letter by letter. "
                "Use version_lt() or another version function for a version, and `backticks` for a number."
            )
        name = _last_name(fact)
        if name in NOT_TEXT:
            raise BadValue(f"{name} is not text, and never equals {shown(text)}. Put the value in `backticks`.")
        is_of_module = fact["type"] == "subexpression" and _last_name(fact["children"][-2]) == "module"
        if not is_of_module and (formatted := _as_in_the_facts(name, text)) != text:  # its vendor is free text
            raise BadValue(f"the facts spell {shown(text)} as '{formatted}'. Write that.")


def _as_in_the_facts(name: str, text: str) -> str:
    if name in WORDS:
        return values.one_of(WORDS[name])(text)
    if name == "family":
        return values.any_family(text)
    return text.lower() if name in LOWER_CASE else text


def _last_name(node: Node) -> str:
    if node["type"] == "subexpression":
        return _last_name(node["children"][-1])
    return node["value"] if node["type"] == "field" else ""


def _check_steps(steps: list[Node]) -> None:
    for step, following in pairwise(steps):
        name = _last_name(step)
        if name in LISTS and following["type"] != "function_expression":
            raise BadValue(
                f"{name} is a list, so a dot after it gives null. Search it as {name}[?condition], or take {name}[0]."
            )
