"""Conditions over facts: JMESPath, with functions that compare versions."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from ...module_utils.errors import FabricError
from ...module_utils.machine import Data
from ..reading import values
from ..reading.entries import BadValue, shown, suggestion
from .version_functions import FUNCTIONS, Undecidable

try:
    import jmespath
    from jmespath.exceptions import JMESPathError
    from jmespath.functions import Functions, signature

    HAS_JMESPATH = True
except ImportError:
    HAS_JMESPATH = False


@cache
def _options() -> Any:
    if not HAS_JMESPATH:
        raise FabricError("rdma.fabric needs jmespath on the controller. Install it with pip, beside ansible-core.")

    def method(function: Callable[..., Any]) -> Any:
        any_type: Any = {"types": []}
        return signature(*[any_type] * function.__code__.co_argcount)(lambda _self, *given: function(*given))

    methods = {f"_func_{name}": method(function) for name, function in FUNCTIONS.items()}
    return jmespath.Options(custom_functions=type("VersionFunctions", (Functions,), methods)())


class Condition:
    def __init__(self, value: Any) -> None:
        self.text = values.text(value)
        self._options = _options()
        try:
            self._parsed = jmespath.compile(self.text)
            nodes = list(_walk(self._parsed.parsed))
        except (JMESPathError, RecursionError) as error:
            cause = str(error).splitlines()[0].rstrip(":").removesuffix(", for expression")
            raise BadValue(
                f"{shown(self.text)} is not JMESPath: {cause}. Text goes in 'single quotes', numbers in `backticks`."
            ) from None
        for node in nodes:
            if node["type"] == "function_expression":
                _check_call(node["value"], len(node["children"]))
        self.fields = frozenset(node["value"] for node in nodes if node["type"] == "field")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Condition) and other.text == self.text

    def __hash__(self) -> int:
        return hash(self.text)

    def holds(self, facts: Data) -> bool:
        try:
            answer = self._parsed.search(facts, self._options)
        except (JMESPathError, TypeError) as error:
            raise Undecidable(" ".join(str(error).split())[:200]) from None
        return not (answer is None or answer is False or answer in ("", [], {}))


def _walk(node: Any) -> Iterator[Data]:
    if isinstance(node, dict):
        yield node
        for child in node["children"]:
            yield from _walk(child)


def _check_call(name: str, arguments: int) -> None:
    known = _options().custom_functions.FUNCTION_TABLE
    if name not in known:
        raise BadValue(f"{name}() is not a function. {suggestion(name, known)}")
    parameters = known[name]["signature"]
    if arguments != len(parameters) and not (parameters and parameters[-1].get("variadic")):
        raise BadValue(f"{name}() takes {len(parameters)} arguments, not {arguments}. Correct the call.")
