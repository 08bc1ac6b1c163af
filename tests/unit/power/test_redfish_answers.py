"""What sushy-tools never answers, from a small server on loopback."""

import json
import threading
import time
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
    """A page is its JSON, a place to redirect to, a status with its JSON and headers, or a function for one."""

    def answer(self):
        self.server.requests.append((self.path, self.rfile.read(int(self.headers["Content-Length"] or 0))))
        page = self.server.pages.get(self.path, (404, {}))
        page = page(self) if callable(page) else page
        page = (308, {}, ("Location", page)) if isinstance(page, str) else page
        status, body, *headers = page if isinstance(page, tuple) else (200, page)
        self.send_response(status)
        for header in headers:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    do_GET = do_POST = do_DELETE = answer  # noqa: N815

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


def test_reset_types_on_a_page_of_their_own_are_heeded(serve):
    actions = {"#ComputerSystem.Reset": {"target": "/reset", "@Redfish.ActionInfo": "/info"}}
    info = {"Parameters": [{"Name": "ResetType", "AllowableValues": ["ForceOn"]}]}
    server = serve({f"{SYSTEMS}/1": system(Actions=actions), "/info": info})
    control(server).turn_on("1")
    assert server.requests[-1] == ("/reset", b'{"ResetType": "ForceOn"}')
    with pytest.raises(FabricError, match="does not offer the reset type ForceOff"):
        cycle.prove(control(server, force_off=True), HOST)
    del server.pages["/info"]
    assert cycle.prove(control(server), HOST)


def test_a_bmc_that_is_busy_for_a_moment_passes(serve):
    answers = iter([(503, {}), collection(f"{SYSTEMS}/1")])
    assert cycle.prove(control(serve({SYSTEMS: lambda _request: next(answers)})), HOST)


def with_sessions(server, password="hunter", challenge=()):
    """Make it refuse Basic authentication. Return its open sessions."""
    sessions = []

    def log_in(_request):
        if json.loads(server.requests[-1][1]) != {"UserName": "admin", "Password": password}:
            return 401, {}
        sessions.append(f"token{len(server.requests)}")
        return 201, {}, ("X-Auth-Token", sessions[-1]), ("Location", f"{server.url}/session")

    def guarded(page):
        return lambda request: page if request.headers["X-Auth-Token"] in sessions else (401, {}, *challenge)

    server.pages = {path: guarded(page) for path, page in server.pages.items()} | {
        "/redfish/v1/": {"Links": {"Sessions": {"@odata.id": "/sessions"}}},
        "/sessions": log_in,
        "/session": lambda request: sessions.remove(request.headers["X-Auth-Token"]) or {},
    }
    return sessions


def test_a_bmc_that_takes_only_sessions_is_logged_in_to_and_out_of(serve):
    server = serve()
    sessions = with_sessions(server)
    assert cycle.prove(control(server), HOST) and not sessions
    bmc = control(server, shutdown_timeout=0)
    assert bmc.state("1") == "On"
    sessions.clear()  # as when the BMC restarts
    with pytest.raises(FabricError, match="has not gone off"):
        cycle.Cycle(bmc, "1", 0, time).run(HOST)
    assert not sessions and [path for path, _body in server.requests].count("/sessions") == 3


@pytest.mark.parametrize(("challenge", "logins"), [([], 1), ([("WWW-Authenticate", 'Basic realm="bmc"')], 0)])
def test_a_wrong_password_is_tried_in_at_most_one_session(serve, challenge, logins):
    server = serve()
    with_sessions(server, "another", challenge)
    bmc = control(server)
    for _ in range(2):
        with pytest.raises(FabricError, match="refuses the login"):
            cycle.prove(bmc, HOST)
    assert [path for path, _body in server.requests].count("/sessions") == logins
