"""fabric_driver."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, TypedDict

from ....module_utils.base.errors import without_secrets
from ....module_utils.model.versions import Driver
from ....module_utils.resources.driver import request
from ...knowledge.releases import Releases
from ...model.variables import policy_value
from ...parsing import values
from ...parsing.documents import read_text
from ...parsing.entries import BadValue, Entry, at, shown

if TYPE_CHECKING:
    from ....module_utils.model.words import Stack


VARIABLE = policy_value("fabric_driver", "dict", "The [driver](drivers.md) stack and version that the host should run")
_WANTED = ("stack", "version", "minimum")
_SOURCES = ("repository", "archive")
_KEYS = (*_WANTED, *_SOURCES, "profile", "module_packages", "next_image", "tools")
_CONFIGURED = "configured"


class DriverSource(TypedDict, total=False):
    repository: dict[str, str]
    archive: dict[str, str]


@dataclass(frozen=True)
class DriverPolicy:
    """`versions` are the builds that count as the pinned release: a DOCA release can have several.

    `source` holds the options of hca_driver that say where from; for the host's own repositories it is empty.
    """

    stack: Stack | None
    versions: tuple[Driver, ...]
    minimum: Driver | None
    source: DriverSource | None = None
    profile: str | None = None
    module_packages: dict[str, list[str]] = field(default_factory=dict)
    next_image: bool = False
    tools: bool = False

    def __str__(self) -> str:
        version = " or ".join(map(str, self.versions)) or (f"{self.minimum} or later" if self.minimum else "")
        return f"{self.stack or 'a vendor driver'} {version}".strip()

    @property
    def release(self) -> str | None:
        """The build that is installed, or that the next image holds."""
        return str(self.versions[0]) if self.versions else None

    @property
    def origin(self) -> str | None:
        """Name the source for a report: an archive by its SHA-256, a repository without its credentials."""
        source = self.source or {}
        if "archive" in source:
            return f"sha256:{source['archive']['sha256']}"
        if "repository" in source:
            return f"{without_secrets(source['repository']['url'])} {source['repository']['suite']}"
        return None if self.source is None else _CONFIGURED


def read_driver(value: Any, releases: Releases) -> DriverPolicy:
    entry = Entry(value, _KEYS, '{stack: doca, minimum: "24.10-3.2.5"}')
    entry.at_least_one(*_WANTED, "tools")
    entry.at_most_one("version", "minimum")
    entry.at_most_one(*_SOURCES)
    stack = entry.get("stack", values.one_of(values.STACKS))
    if stack == "inbox" and ("version" in entry or "minimum" in entry):
        raise BadValue("an inbox driver has no version of its own. Remove it, and judge the kernel in fabric_rules.")
    read = partial(releases.read_drivers, stack=stack)
    policy = DriverPolicy(
        stack,
        entry.get("version", read, ()),
        min(entry.get("minimum", read, ()), default=None),
        source=entry.get("archive", _archive) or entry.get("repository", _repository),
        profile=entry.get("profile", _text(request.request_problem)),
        module_packages=entry.get("module_packages", _module_packages, {}),
        next_image=entry.get("next_image", values.boolean, False),
        tools=entry.get("tools", values.boolean, False),
    )
    _check_together(entry, policy)
    return policy


def _check_together(entry: Entry, policy: DriverPolicy) -> None:
    for key in ("profile", "module_packages"):
        if key in entry and policy.source is None:
            raise BadValue(f"{key} says what to install, and there is no source. Add repository or archive.")
    if policy.source is None and not policy.next_image:
        return
    is_exact = bool(policy.versions) and all(version.is_installable for version in policy.versions)
    if not policy.stack or not (is_exact or policy.stack == "inbox"):
        raise BadValue(
            "the firmware is planned for the driver that will run, so a source or next_image needs the stack and "
            'its whole version, as `ofed_info -n` prints it: {stack: doca, version: "24.10-3.2.5"}.'
        )
    if policy.stack == "inbox" and "archive" in entry:
        raise BadValue(f"the inbox stack comes from the distribution. Use repository: {_CONFIGURED}.")


def _text(problem_of: Callable[[str], str | None]) -> Callable[[Any], str]:
    def read(value: Any) -> str:
        text = values.text(value)
        if problem := problem_of(text):
            raise BadValue(problem)
        return text

    return read


def _mapping(value: Any, keys: tuple[str, ...], example: str) -> Entry:
    if not isinstance(value, dict):  # Entry would show the value, which may hold a password
        raise BadValue(f"it is not a mapping. Write it like {example}.")
    return Entry(value, keys, example)


def _repository(value: Any) -> DriverSource:
    if isinstance(value, str) and value.strip().lower() == _CONFIGURED:
        return {}
    example = f'{{url: "https://mirror.example/doca/", key: files/vendor.pub}}, or as {_CONFIGURED}'
    entry = _mapping(value, ("url", "key", "suite"), example)
    repository = {
        "url": entry.require("url", _text(request.repository_problem)),
        "key": entry.require("key", _key),
        "suite": entry.get("suite", _text(request.suite_problem), "./"),
    }
    return {"repository": repository}


def _key(value: Any) -> str:
    """Read a key from a file on the controller, or as it stands."""
    text = values.text(value)
    if "-----BEGIN" not in text:
        if "://" in text:
            raise BadValue("a key that is fetched with the packages proves nothing. Give a file on the controller.")
        text = read_text(values.path(text)).replace("\r\n", "\n")
    return _text(request.key_problem)(text) + "\n"


def _archive(value: Any) -> DriverSource:
    entry = _mapping(value, ("path", "url", "sha256"), '{path: files/driver.tgz, sha256: "..."}')
    entry.at_least_one("path", "url")
    entry.at_most_one("path", "url")
    archive = {"sha256": entry.require("sha256", values.sha256)}
    if "url" in entry:
        return {"archive": {**archive, "url": entry.require("url", _text(request.url_problem))}}
    return {"archive": {**archive, "path": str(entry.require("path", values.path))}}


def _module_packages(value: Any) -> dict[str, list[str]]:
    if not isinstance(value, dict):
        raise BadValue(f"{shown(value)} is not a mapping. Write it like {{ko2iblnd: [lustre-client-dkms]}}.")
    packages = {}
    for module, requests in value.items():
        with at(str(module)):
            if not requests:
                raise BadValue("it has no package. Name those that fit the new driver, or remove the key.")
            names = values.several(_text(request.request_problem))(requests)
            packages[values.text(module).replace("-", "_")] = list(names)
    return packages
