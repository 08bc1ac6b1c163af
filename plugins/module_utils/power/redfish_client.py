"""Requests to one Redfish service. The login goes to no other place, and through no proxy."""

import base64
import contextlib
import http.client
import json
import socket
import ssl
from typing import Optional, Tuple
from urllib.parse import quote, urljoin, urlsplit

from ..base.errors import Refused, Unreadable
from ..base.threads import within
from .interface import Bmc, Login

_MOST_REDIRECTS = 4
_LARGEST_ANSWER = 1 << 20
_REDIRECTS = (301, 302, 307, 308)
_PORTS = {"http": 80, "https": 443}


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
        self._bmc, self._password = bmc, login.password
        self._token = base64.b64encode(f"{login.username}:{login.password}".encode()).decode()
        self._scheme = "https" if bmc.use_tls else "http"

    def get(self, link: str) -> object:
        answer = _parsed(self._request("GET", link, None))
        if not isinstance(answer, dict):
            raise Unreadable(Unreadable.FAILED, "does not answer in Redfish")
        return answer

    def post(self, link: str, body: object) -> None:
        self._request("POST", link, json.dumps(body).encode())

    def _request(self, method: str, link: str, body: Optional[bytes]) -> bytes:
        path = "/"
        for _hop in range(_MOST_REDIRECTS):
            path = self._own_path(path, link)
            status, link, content = self._exchange(method, path, body)
            if status not in _REDIRECTS:
                break
        if status == 401:
            raise Refused("refuses the login. Check username and password in fabric_power")
        if status == 403:
            raise Refused("denies this user the request. Give the user the role Operator")
        if not 200 <= status < 300:
            raise Unreadable(Unreadable.FAILED, f"answers HTTP {status}{self._explanation(content)}")
        return content

    def _own_path(self, current: str, link: str) -> str:
        own = (self._scheme, self._bmc.address.lower(), self._bmc.port or _PORTS[self._scheme])
        with contextlib.suppress(ValueError):
            parts = urlsplit(urljoin(f"{self._scheme}://{self._bmc.place}{current}", link))
            if (parts.scheme, parts.hostname, parts.port or _PORTS.get(parts.scheme)) == own:
                return quote(parts.path + (f"?{parts.query}" if parts.query else ""), safe="%/:?&=@$+,;")
        raise Refused("points to another address, to which the login is not sent. Give fabric_power the final URL")

    def _exchange(self, method: str, path: str, body: Optional[bytes]) -> Tuple[int, str, bytes]:
        """A socket's own timeout begins anew with each byte."""
        limit = self._bmc.timeout
        try:
            return within(limit, "the BMC", lambda: self._send(method, path, body))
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

    def _send(self, method: str, path: str, body: Optional[bytes]) -> Tuple[int, str, bytes]:
        headers = {"Authorization": f"Basic {self._token}", "Accept": "application/json", "OData-Version": "4.0"}
        if body:
            headers["Content-Type"] = "application/json"
        with contextlib.closing(self._connection()) as connection:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            return response.status, response.getheader("Location", ""), response.read(_LARGEST_ANSWER)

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
        if not said or self._password in said or self._token in said:
            return ""
        return f" ({' '.join(said.split())[:200].rstrip('.')})"
