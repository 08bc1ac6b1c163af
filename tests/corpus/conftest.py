"""Checks against real tool output, which is kept outside the repository: `make test-corpus CORPUS=dir`.

The folder holds `KIND/NAME.txt`, what a tool printed, and `KIND/NAME.yml`, whose `expect` has the right values.
"""

import os
from pathlib import Path

import pytest
import yaml


@pytest.fixture(scope="session")
def corpus():
    """The folder that FABRIC_CORPUS names."""
    folder = os.environ.get("FABRIC_CORPUS", "")
    if not folder or not Path(folder).is_dir():
        pytest.fail(f"FABRIC_CORPUS={folder!r} is not a folder; run `make test-corpus CORPUS=dir`", pytrace=False)
    return Path(folder)


@pytest.fixture(scope="session")
def samples(corpus):
    """`samples(kind)` gives `(name, text, expect)` for each sample of a kind, and fails if there is none."""

    def read(kind):
        outputs = sorted((corpus / kind).glob("*.txt"))
        if not outputs:
            pytest.fail(f"{corpus / kind} holds no samples", pytrace=False)
        return [_sample(output) for output in outputs]

    return read


def _sample(output):
    labels = yaml.safe_load(output.with_suffix(".yml").read_text(encoding="utf-8"))
    return output.stem, output.read_text(encoding="utf-8"), labels["expect"]
