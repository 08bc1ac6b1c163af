"""Being written."""

from typing import List, Optional

from ..machine import Data
from .survey import Survey


def gather(survey: Survey, driver: Data, modules: List[str]) -> Optional[Data]:
    return None
