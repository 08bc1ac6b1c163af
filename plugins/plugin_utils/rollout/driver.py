"""Being written."""

from collections.abc import Sequence

from ...module_utils.machine import Data
from ..planning.changes import Change
from .patient import Patient


def install(patient: Patient, changes: Sequence[Change]) -> Data:
    raise NotImplementedError
