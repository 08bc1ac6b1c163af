"""Each test of report.html runs in real Chromium and in real Firefox."""

import importlib

import pytest

from tests.unit.reports import cluster


@pytest.fixture(scope="session")
def browsers():
    """Imported late: the oldest environment collects these files too, and has no Selenium."""
    return importlib.import_module("tests.integration.browsers")


@pytest.fixture(scope="session", params=["chromium", "firefox"])
def window(request, browsers):
    if missing := browsers.missing(request.param):
        pytest.skip(f"needs {', '.join(missing)}: see .ci/packages.txt and `make geckodriver`")
    with browsers.start(request.param) as browser:
        yield browsers.Page(browser)


@pytest.fixture
def page(browsers, window):
    window.resize(*browsers.DESKTOP)
    yield window
    assert window.errors() == []
    assert window.run("return performance.getEntriesByType('resource').length") == 0


@pytest.fixture
def show(browsers, page, tmp_path):
    """Opens a report's page."""
    return lambda report, fragment="": page.open(browsers.address_of(report, tmp_path), fragment)


@pytest.fixture(scope="session")
def racks(browsers, tmp_path_factory):
    """The address of the page of the cluster."""
    return browsers.address_of(cluster.report(), tmp_path_factory.mktemp("cluster"))
