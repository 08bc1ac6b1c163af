"""What sushy-tools never answers, from a small server on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from ansible_collections.rdma.fabric.plugins.module_utils.base.errors import FabricError
from ansible_collections.rdma.fabric.plugins.module_utils.power import cycle, registry
from ansible_collections.rdma.fabric.plugins.module_utils.power.identity import Identity
from ansible_collections.rdma.fabric.plugins.module_utils.power.interface import Bmc, Login

SYSTEMS, ACCOUNTS = "/redfish/v1/Systems", "/redfish/v1/AccountService/Accounts"
HOST = Identity(serial="7XK2Q13")


def collection(*links):
    return {"Members": [{"@odata.id": link} for link in links]}


def system(kinds=("On",), **fields):
    reset = {"target": "/reset", "ResetType@Redfish.AllowableValues": kinds}
    return {"SerialNumber": HOST.serial, "PowerState": "On", "Actions": {"#ComputerSystem.Reset": reset}, **fields}


class Handler(BaseHTTPRequestHandler):
    """A page is its JSON, a place to redirect to, or a status with its JSON."""

    def answer(self):
        self.server.requests.append((self.path, self.rfile.read(int(self.headers["Content-Length"] or 0))))
        page = self.server.pages.get(self.path, (404, {}))
        status, body = page if isinstance(page, tuple) else (308, {}) if isinstance(page, str) else (200, page)
        self.send_response(status)
        if status == 308:
            self.send_header("Location", page)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    do_GET = do_POST = answer  # noqa: N815

    def log_message(self, *_arguments):
        pass


@pytest.fixture
def serve():
    servers = []

    def start(pages=()):
        server = HTTPServer(("127.0.0.1", 0), Handler)
        server.pages = {SYSTEMS: collection(f"{SYSTEMS}/1"), f"{SYSTEMS}/1": system(), "/reset": {}, **dict(pages)}
        server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def control(server, **options):
    bmc = Bmc("redfish", "127.0.0.1", server.server_port, use_tls=False, **options)
    return registry.connect(bmc, Login("admin", "hunter"))


def test_a_redirect_is_followed_within_the_bmc(serve):
    server = serve({SYSTEMS: f"{SYSTEMS}/", f"{SYSTEMS}/": collection(f"{SYSTEMS}/1")})
    assert cycle.prove(control(server), HOST) == "1"


@pytest.mark.parametrize("point", [lambda url: url + SYSTEMS, lambda url: collection(f"{url}{SYSTEMS}/1")])
def test_the_login_follows_no_redirect_or_link_elsewhere(serve, point):
    other = serve()
    with pytest.raises(FabricError, match="another address"):
        cycle.prove(control(serve({SYSTEMS: point(other.url)})), HOST)
    assert not other.requests


def test_the_login_goes_through_no_proxy(serve, monkeypatch):
    proxy = serve()
    monkeypatch.setenv("http_proxy", proxy.url)
    monkeypatch.setenv("no_proxy", "")
    assert cycle.prove(control(serve()), HOST) and not proxy.requests


@pytest.mark.parametrize(
    ("pages", "options", "words"),
    [
        ({SYSTEMS: SYSTEMS}, {}, "HTTP 308"),
        ({SYSTEMS: [1]}, {}, "does not answer in Redfish"),
        ({SYSTEMS: {"Members": 7}}, {}, "the BMC has no system"),
        ({SYSTEMS: (500, {"error": {"message": "It is updating."}})}, {}, r"HTTP 500 \(It is updating\)"),
        ({SYSTEMS: (400, {"error": {"message": "hunter is wrong"}})}, {}, r"HTTP 400\. Check"),
        ({f"{SYSTEMS}/1": system(SerialNumber=None)}, {}, "cannot be proven"),
        ({f"{SYSTEMS}/1": system(PowerState="Off")}, {}, "Off while the host runs"),
        ({f"{SYSTEMS}/1": system(["ForceRestart"])}, {}, "does not offer the reset type On"),
        ({}, {"force_off": True}, "does not offer the reset type ForceOff"),
        ({}, {"system_id": "2"}, "has no system 2, but 1"),
        ({SYSTEMS: collection(f"{SYSTEMS}/1", "/2"), "/2": system()}, {}, r"several systems .* \(1, 2\)"),
        ({SYSTEMS: collection(f"{SYSTEMS}/1", "/2"), "/2": system(SerialNumber="9ZZ1")}, {"system_id": "2"}, "another"),
        (
            {ACCOUNTS: collection("/a", "/b"), "/a": (403, {}), "/b": {"UserName": "admin", "RoleId": "ReadOnly"}},
            {},
            "only read",
        ),
    ],
)
def test_a_bmc_that_cannot_be_relied_on_is_refused_by_reading_alone(serve, pages, options, words):
    server = serve(pages)
    with pytest.raises(FabricError, match=words):
        cycle.prove(control(server, **options), HOST)
    assert not any(body for _path, body in server.requests)


def test_a_sick_system_beside_the_hosts_own_does_not_matter(serve):
    server = serve({SYSTEMS: collection("/HGX_Baseboard_0", f"{SYSTEMS}/1"), "/HGX_Baseboard_0": (500, {})})
    assert cycle.prove(control(server), HOST) == "1"


@pytest.mark.parametrize(("kinds", "sent"), [(["ForceOn", "On"], "On"), (["ForceOn"], "ForceOn"), (None, "On")])
def test_it_is_turned_on_by_a_reset_type_that_it_offers(serve, kinds, sent):
    server = serve({f"{SYSTEMS}/1": system(kinds)})
    control(server).turn_on("1")
    assert server.requests[-1] == ("/reset", json.dumps({"ResetType": sent}).encode())
