"""Being written."""

from typing import Any

STEPS: dict[str, Any] = {}
