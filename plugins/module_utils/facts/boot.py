"""Being written."""

from typing import Optional

from ..machine import Data
from .survey import Survey


def gather(survey: Survey) -> Optional[Data]:
    return None
