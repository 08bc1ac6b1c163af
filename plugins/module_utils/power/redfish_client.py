"""Requests to one Redfish service. The login goes to no other place, and through no proxy."""

import base64
import contextlib
import http.client
import json
import socket
import ssl
import time
from typing import Dict, NamedTuple, Optional
from urllib.parse import quote, urljoin, urlsplit

from ..base.errors import FabricError, Refused, Unreadable
from ..base.threads import within
from .interface import Bmc, Login

_MOST_REDIRECTS = 4
_LARGEST_ANSWER = 1 << 20
_REDIRECTS = (301, 302, 307, 308)
_PORTS = {"http": 80, "https": 443}
_BUSY, _PAUSES_WHILE_BUSY = (429, 503), (0.5, 1.0, 2.0)
_ROOT, _SESSIONS = "/redfish/v1/", "/redfish/v1/SessionService/Sessions"


class _Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    content: bytes


def field(value: object, *keys: str) -> object:
    """Descend into an answer, which may have any shape."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text(value: object, *keys: str) -> Optional[str]:
    found = field(value, *keys)
    return found if isinstance(found, str) else None


def _parsed(content: bytes) -> object:
    try:
        return json.loads(content.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        return None


class Client:
    def __init__(self, bmc: Bmc, login: Login) -> None:
        self._bmc, self._login = bmc, login
        self._basic = base64.b64encode(f"{login.username}:{login.password}".encode()).decode()
        self._credentials = {"Authorization": f"Basic {self._basic}"}
        self._session: Optional[str] = None  # its link
        self._may_open_session = True
        self._scheme = "https" if bmc.use_tls else "http"

    def get(self, link: str) -> object:
        answer = _parsed(self._request("GET", link, None))
        if not isinstance(answer, dict):
            raise Unreadable(Unreadable.FAILED, "does not answer in Redfish")
        return answer

    def post(self, link: str, body: object) -> None:
        self._request("POST", link, body)

    def close(self) -> None:
        """A BMC has room for only a few sessions."""
        session, self._session = self._session, None
        if session:
            with contextlib.suppress(FabricError):
                self._follow("DELETE", session, None, self._credentials)

    def _request(self, method: str, link: str, body: object) -> bytes:
        answer = self._follow(method, link, body, self._credentials)
        if answer.status == 401 and self._open_session(answer):
            answer = self._follow(method, link, body, self._credentials)
        for pause in _PAUSES_WHILE_BUSY:
            if answer.status in _BUSY and method == "GET":
                time.sleep(pause)
                answer = self._follow(method, link, body, self._credentials)
        self._require_success(answer)
        return answer.content

    def _open_session(self, refusal: _Answer) -> bool:
        """Try this if the BMC has sessions and does not ask for Basic authentication, which can be turned off."""
        asks_for_basic = "basic" in refusal.headers.get("WWW-Authenticate", "").lower()
        if not self._may_open_session or (asks_for_basic and "Authorization" in self._credentials):
            return False
        root = _parsed(self._follow("GET", _ROOT, None, {}).content)
        link = text(root, "Links", "Sessions", "@odata.id")
        if not (link or field(root, "SessionService")):
            return False
        login = {"UserName": self._login.username, "Password": self._login.password}
        answer = self._follow("POST", link or _SESSIONS, login, {})
        if answer.status in _BUSY or answer.status >= 500:
            raise Unreadable(Unreadable.FAILED, f"opens no session (HTTP {answer.status})")
        token = answer.headers.get("X-Auth-Token")
        if token:
            self._credentials, self._session = {"X-Auth-Token": token}, answer.headers.get("Location")
        self._may_open_session = bool(token)
        return bool(token)

    def _follow(self, method: str, link: str, body: object, credentials: Dict[str, str]) -> _Answer:
        path = "/"
        for _hop in range(_MOST_REDIRECTS):
            path = self._own_path(path, link)
            answer = self._exchange(method, path, body, credentials)
            if answer.status not in _REDIRECTS:
                break
            link = answer.headers.get("Location", "")
        return answer

    def _require_success(self, answer: _Answer) -> None:
        status = answer.status
        if status == 401:
            raise Refused("refuses the login. Check username and password in fabric_power")
        if status == 403:
            raise Refused("denies this user the request. Give the user the role Operator")
        if not 200 <= status < 300:
            raise Unreadable(Unreadable.FAILED, f"answers HTTP {status}{self._explanation(answer.content)}")

    def _own_path(self, current: str, link: str) -> str:
        own = (self._scheme, self._bmc.address.lower(), self._bmc.port or _PORTS[self._scheme])
        with contextlib.suppress(ValueError):
            parts = urlsplit(urljoin(f"{self._scheme}://{self._bmc.place}{current}", link))
            if (parts.scheme, parts.hostname, parts.port or _PORTS.get(parts.scheme)) == own:
                return quote(parts.path + (f"?{parts.query}" if parts.query else ""), safe="%/:?&=@$+,;")
        raise Refused("points to another address, to which the login is not sent. Give fabric_power the final URL")

    def _exchange(self, method: str, path: str, body: object, credentials: Dict[str, str]) -> _Answer:
        """A socket's own timeout begins anew with each byte."""
        limit = self._bmc.timeout
        try:
            return within(limit, "the BMC", lambda: self._send(method, path, body, credentials))
        except (Unreadable, socket.timeout):
            raise Unreadable(Unreadable.TIMED_OUT, f"gives no answer in {limit:g} s") from None
        except (OSError, ValueError, http.client.HTTPException) as error:
            if isinstance(error, ssl.CertificateError) or getattr(error, "reason", "") == "CERTIFICATE_VERIFY_FAILED":
                raise Refused(
                    f"has a certificate that is not trusted ({getattr(error, 'verify_message', error)}). "
                    "Name its CA in ca_path of fabric_power, or set validate_certs there to false"
                ) from None
            cause = getattr(error, "strerror", None) or type(error).__name__
            raise Unreadable(Unreadable.FAILED, f"cannot be reached ({cause})") from None

    def _send(self, method: str, path: str, body: object, credentials: Dict[str, str]) -> _Answer:
        headers = {**credentials, "Accept": "application/json", "OData-Version": "4.0"}
        if body:
            headers["Content-Type"] = "application/json"
        with contextlib.closing(self._connection()) as connection:
            connection.request(method, path, json.dumps(body).encode() if body else None, headers)
            response = connection.getresponse()
            return _Answer(response.status, response.msg, response.read(_LARGEST_ANSWER))

    def _connection(self) -> http.client.HTTPConnection:
        bmc = self._bmc
        if not bmc.use_tls:
            return http.client.HTTPConnection(bmc.place, timeout=bmc.timeout)
        try:
            context = ssl.create_default_context(cafile=bmc.ca_path)
        except OSError:
            where = bmc.via or "the controller"
            raise Refused(f"cannot be checked: ca_path is no file of PEM certificates on {where}. Correct it") from None
        if not bmc.validate_certs:
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        return http.client.HTTPSConnection(bmc.place, timeout=bmc.timeout, context=context)

    def _explanation(self, content: bytes) -> str:
        """A server may quote the request that it turns down."""
        error = field(_parsed(content), "error")
        details = field(error, "@Message.ExtendedInfo")
        said = (text(details[0], "Message") if details and isinstance(details, list) else None) or text(
            error, "message"
        )
        if not said or any(one in said for one in (self._login.password, self._basic, *self._credentials.values())):
            return ""
        return f" ({' '.join(said.split())[:200].rstrip('.')})"
