"""Being written."""

from pathlib import Path

from ...module_utils.machine import Data
from ..run.state import Run
from . import files


def publish(report: Data, run: Run, final: bool) -> Path:
    return files.write(report, run.settings.report_dir)
