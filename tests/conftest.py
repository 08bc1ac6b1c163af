"""The releases of mstflint, the order of tests, and what a skip means: a named gap, but a failure in CI."""

import os

import pytest

from tests.sim import releases


@pytest.fixture(params=[releases.OLD, pytest.param(releases.NEW, marks=pytest.mark.slow)])
def mstflint(request, monkeypatch):
    """Run the test with each real release. Its simulated hosts have that one, unless they name another."""
    if remedy := releases.missing(request.param):
        pytest.skip(remedy)
    monkeypatch.setenv("FABRIC_MSTFLINT", request.param)
    return request.param


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: not item.get_closest_marker("longest"))


def pytest_runtest_setup(item):
    # `make test-oldest` leaves the variable empty when it finds no interpreter.
    if item.get_closest_marker("oldest") and os.environ.get("FABRIC_HOST_PYTHON") == "":
        pytest.skip("needs Python 3.6: put python3.6 on PATH, or install pyenv's 3.6 or micromamba")


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return _refuse_skip_in_ci((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return _refuse_skip_in_ci((yield))


def _refuse_skip_in_ci(report):
    if report.skipped and not hasattr(report, "wasxfail") and os.environ.get("CI") == "true":
        reason = report.longrepr[-1]
        report.outcome = "failed"
        report.longrepr = f"{reason} (with CI=true a skip is a failure)"
    return report
