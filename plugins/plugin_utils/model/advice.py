"""What a remedy asks for, as data, so that engine/remedies.py can hold it against the plan and other remedies."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from ...module_utils.model.words import ActivationKind
    from ..parsing.values import Version
    from .context import HostContext


class Proposal(NamedTuple):
    """The best version for a card. `conflict` says so if even that does not satisfy everything."""

    version: Version
    conflict: str | None


class Flash(NamedTuple):
    """Other firmware would end the finding.

    `version` is the nearest that does, if one is known, and `pin` the one that the policy demands. `cures` tries any
    version, and `propose` weighs all that is wrong with the card. A finding that is no reason to flash has its remedy
    in `otherwise`, without a word on firmware.
    """

    action: str
    version: Version | None
    pin: Version | None
    cures: Callable[[HostContext, Version], bool]
    format_remedy: Callable[[str], str]
    propose: Callable[[HostContext, set[Version]], Proposal]
    otherwise: str | None = None


class Activate(NamedTuple):
    """Something that this action stores has yet to be loaded. `kind` suffices on an idle host."""

    action: str
    kind: ActivationKind


Advice = Flash | Activate
