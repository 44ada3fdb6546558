"""A client for `belay serve`, on the standard library alone. Copy this file into your project.

    checkout = Client("http://127.0.0.1:8080", "checkout", baseline="control")
    choice = checkout.decide("visitor-1")
    checkout.observe("visitor-1", 1)

It serves the baseline whenever the guard gives no answer. Threads may share a client.
"""

from __future__ import annotations

import base64
import datetime
import decimal
import enum
import http.client
import ipaddress
import itertools
import json
import logging
import math
import numbers
import os
import queue
import random
import re
import socket
import threading
import time
import urllib.parse
import urllib.request
import uuid
import weakref
from collections import OrderedDict, deque
from contextlib import suppress
from typing import Any, Callable, Collection, Mapping, NamedTuple, Sequence

REMEMBERED_FALLBACKS = 100_000
# A firewall may forget a connection that idles, and then drops what is sent on it.
IDLE_SECONDS = 30
# A socket's timeout cannot be infinite.
LONGEST_ATTEMPT_SECONDS = 3600

_ARM_NAME: Any = object()
_log = logging.getLogger("belay")


class _Decision(NamedTuple):
    arm: str
    value: Any
    probability: float | None
    decision: int | None
    fallback: bool


class Choice(_Decision):
    """What to show a unit. On a fallback it is the baseline, with no probability or decision."""

    # The graded metrics to measure for this unit.
    grade: tuple[str, ...] = ()


class GuardError(Exception):
    """The guard refused a call, or gave no answer, in which case `status` is None."""

    def __init__(self, message: str, status: int | None = None, code: str | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.code = code


class Client:
    """One experiment's two calls.

    `url` is the server, or a list of a server and its standbys. `baseline_value` is what the file
    serves with the baseline, by default its name. `decide` tries up to `retries` more times within
    `timeout` seconds, and `observe` keeps trying for `observe_timeout` seconds. `on_clipped` is
    given the unit of each reward that the guard clipped to the range.
    """

    def __init__(
        self,
        url: str | Sequence[str],
        experiment: str,
        baseline: str,
        *,
        baseline_value: Any = _ARM_NAME,
        token: str | None = None,
        timeout: float = 0.5,
        retries: int = 2,
        observe_timeout: float = 10.0,
        on_clipped: Callable[[Any], None] | None = None,
    ) -> None:
        # A secret kept in a file usually ends with a line break, and may start with a BOM.
        self._token = (token or "").lstrip("\ufeff").strip()
        if not re.fullmatch("[!-~]*", self._token):
            raise ValueError("the token must be printable ASCII with no spaces, to fit in a header")
        headers = {"Content-Type": "application/json"}
        if self._token:
            headers["Authorization"] = f"Bearer {self._token}"
        path = f"/v1/experiments/{urllib.parse.quote(experiment, safe='')}/"
        urls = [url] if isinstance(url, str) else url
        self._servers = [_Server(one.strip().rstrip("/") + path, headers) for one in urls]
        self._current = 0
        value = baseline if baseline_value is _ARM_NAME else baseline_value
        self._baseline = Choice(baseline, value, None, None, True)
        self._timeout = timeout
        self._retries = retries
        self._observe_timeout = observe_timeout
        self._on_clipped = on_clipped
        self._fell_back: OrderedDict[str, None] = OrderedDict()

    def decide(
        self,
        unit: Any,
        *,
        context: Mapping[str, Any] | None = None,
        candidate: str | None = None,
        exclude: Collection[str] | None = None,
    ) -> Choice:
        """What to show a unit, other than the arms in `exclude`.

        If the guard fails or refuses, logs why and gives the baseline.
        """
        name = None
        try:
            name = _identifier("unit", unit)
            asked = {"unit": name, "context": context, "candidate": candidate, "exclude": exclude}
            request = {key: value for key, value in asked.items() if value is not None}
            seconds = self._timeout
            answer = self._post("decide", request, _is_decision, seconds, seconds, self._retries)
        except Exception as error:  # Whatever went wrong, the visitor must be shown something.
            if name is not None:
                # Each step is atomic. A lock that a thread held at a fork would hang the child.
                self._fell_back[name] = None
                if len(self._fell_back) > REMEMBERED_FALLBACKS:
                    self._fell_back.popitem(last=False)
            _log.warning("serving the baseline: %s", error)
            return self._baseline
        choice = Choice(
            answer["arm"], answer["value"], answer["probability"], answer["decision"], False
        )
        choice.grade = tuple(answer.get("grade") or ())
        return choice

    def observe(
        self,
        unit: Any,
        reward: float | None = None,
        *,
        metrics: Mapping[str, float] | None = None,
        add: float | Mapping[str, float] | None = None,
        id: Any = None,
        final: bool = False,
        fallback: bool = False,
    ) -> str:
        """Reports a unit's total `reward` so far, or an amount to `add` once for each `id`.

        With named metrics, give the totals as `metrics`, or `add` by name.
        Gives "recorded", "late", or "unknown" if the guard holds no decision for the unit, as after
        a pause. Raises GuardError if the guard could not be told. Pass `fallback` on from `decide`
        if another process decided: a client remembers only its own.
        """
        name = _identifier("unit", unit)
        given = {
            "unit": name,
            "reward": None if reward is None else float(reward),
            "metrics": _amounts(metrics),
            "add": _amounts(add),
            "id": None if id is None else _identifier("id", id),
            "final": bool(final),
            "fallback": bool(fallback) or name in self._fell_back,
        }
        report = {key: value for key, value in given.items() if value is not None}
        seconds = self._observe_timeout
        try:
            answer = self._post("observe", report, _is_receipt, seconds, seconds / 4, math.inf)
        except GuardError as error:
            if error.code == "unknown-unit":
                return "unknown"
            raise
        if answer.get("clipped") and self._on_clipped:
            self._on_clipped(unit)
        return answer["status"]

    def _post(
        self,
        call: str,
        request: dict[str, Any],
        is_answer: Callable[[dict[str, Any]], bool],
        seconds: float,
        round_seconds: float,
        retries: float,
    ) -> dict[str, Any]:
        """The servers share `round_seconds` for an attempt each, and twice that the next round."""
        body = json.dumps(_plain(request)).encode()
        deadline = time.monotonic() + seconds
        count = len(self._servers)
        for attempt in itertools.count():
            server = self._current
            share = round_seconds / count * 2 ** min(attempt // count, 10)
            limit = max(0.001, min(share, deadline - time.monotonic(), LONGEST_ATTEMPT_SECONDS))
            try:
                status, text = self._servers[server].post(call, body, limit)
            except Exception as error:
                failure = GuardError(f"the guard did not answer: {error}")
            else:
                answer = _object_in(text)
                if status == 200 and is_answer(answer):
                    return answer
                said = answer.get("error")
                # A gateway that has lost its route may answer 404 in JSON too, but with no code.
                is_unrouted = status == 404 and not isinstance(answer.get("code"), str)
                if status < 400 or not isinstance(said, str) or is_unrouted:
                    message = f"something other than the guard answered {status}"
                    failure = GuardError(message, status)
                else:
                    # A gateway's error may quote the token.
                    said = said.replace(self._token, "[token]") if self._token else said
                    message = f"the guard answered {status}: {said}"
                    failure = GuardError(message, status, answer.get("code"))
                    if status < 500 and status not in (408, 429):
                        raise failure
            if self._current == server:
                self._current = (server + 1) % count
            pause = min(1000, 20 * 2**attempt) / 1000 * random.uniform(0.5, 1)
            if attempt >= retries or time.monotonic() + pause >= deadline:
                raise failure
            time.sleep(pause)


class _Server:
    """One URL, and the connections to it that are kept alive."""

    def __init__(self, url: str, headers: dict[str, str]) -> None:
        self._url = urllib.parse.urlsplit(url)
        if self._url.scheme not in ("http", "https") or not self._url.hostname:
            raise ValueError("the guard's URL must start with http:// or https://, and name a host")
        self._host = self._url.netloc.rpartition("@")[2]
        self._proxy = None
        self._proxy_headers = {}
        proxy = urllib.request.getproxies().get(self._url.scheme)
        if proxy and not (_is_local(self._url.hostname) or urllib.request.proxy_bypass(self._host)):
            self._proxy = urllib.parse.urlsplit(proxy if "://" in proxy else f"http://{proxy}")
            login = urllib.parse.unquote_to_bytes(self._proxy.netloc.rpartition("@")[0])
            if login:
                basic = base64.b64encode(login).decode()
                self._proxy_headers["Proxy-Authorization"] = f"Basic {basic}"
        forwarded = self._proxy and self._url.scheme == "http"
        self._target = f"http://{self._host}{self._url.path}" if forwarded else self._url.path
        self._headers = {**headers, **self._proxy_headers} if forwarded else headers
        self._idle: deque[tuple[http.client.HTTPConnection, int, float]] = deque()
        weakref.finalize(self, lambda idle: [one[0].close() for one in list(idle)], self._idle)

    def post(self, call: str, body: bytes, seconds: float) -> tuple[int, bytes]:
        deadline = time.monotonic() + seconds
        kept = self._take_idle()
        if kept:
            # The server may have closed it since. Every call is safe to repeat.
            with suppress(OSError):
                return self._exchange(kept, call, body, deadline)
        return self._exchange(self._connection(), call, body, deadline)

    def _take_idle(self) -> http.client.HTTPConnection | None:
        with suppress(IndexError):
            while True:
                connection, process, since = self._idle.pop()
                # Processes that shared a connection after a fork would read each other's answers.
                if process == os.getpid() and time.monotonic() - since < IDLE_SECONDS:
                    return connection
                connection.close()
        return None

    def _connection(self) -> http.client.HTTPConnection:
        address = self._proxy.netloc.rpartition("@")[2] if self._proxy else self._host
        if self._url.scheme == "http":
            return http.client.HTTPConnection(address)
        connection = http.client.HTTPSConnection(address)
        if self._proxy:
            connection.set_tunnel(self._host, headers=self._proxy_headers)
        return connection

    def _exchange(
        self, connection: http.client.HTTPConnection, call: str, body: bytes, deadline: float
    ) -> tuple[int, bytes]:
        """Waits on a thread: a socket's timeout bounds neither DNS nor an answer that trickles."""
        seconds = deadline - time.monotonic()
        if seconds <= 0:
            connection.close()
            raise TimeoutError("timed out")
        outcomes: queue.SimpleQueue[tuple[int, bytes] | Exception] = queue.SimpleQueue()
        sockets: list[socket.socket] = []

        def exchange() -> None:
            try:
                connection.timeout = seconds
                if not connection.sock:
                    connection.connect()
                sockets.append(connection.sock)
                if time.monotonic() >= deadline:
                    raise TimeoutError("timed out")
                connection.sock.settimeout(seconds)
                connection.request("POST", self._target + call, body, self._headers)
                with connection.getresponse() as response:
                    outcomes.put((response.status, response.read()))
            except Exception as error:
                connection.close()
                outcomes.put(error)

        try:
            threading.Thread(target=exchange, daemon=True).start()
        except RuntimeError:  # No thread can start while Python exits.
            exchange()
        try:
            outcome = outcomes.get(timeout=seconds)
        except queue.Empty:
            with suppress(OSError, IndexError):
                sockets[0].shutdown(socket.SHUT_RDWR)
            raise TimeoutError("timed out") from None
        if isinstance(outcome, Exception):
            raise outcome
        self._idle.append((connection, os.getpid(), time.monotonic()))
        return outcome


def _is_local(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.rstrip(".").rpartition(".")[2] == "localhost"
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_loopback or address.is_unspecified


def _object_in(text: bytes) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        body = json.loads(text)
        if isinstance(body, dict):
            return body
    return {}


def _is_decision(answer: dict[str, Any]) -> bool:
    return (
        isinstance(answer.get("arm"), str)
        and "value" in answer
        and isinstance(answer.get("probability"), (int, float))
        and isinstance(answer.get("decision", ""), (int, type(None)))
    )


def _is_receipt(answer: dict[str, Any]) -> bool:
    return answer.get("status") in ("recorded", "late")


def _plain(value: Any, other: Callable[[Any], Any] = str) -> Any:
    """The value as JSON holds it. A missing one is None, and `other` converts an unknown type."""
    if isinstance(value, enum.Enum):
        return _plain(value.value, other)
    if value is None or isinstance(value, (str, int)):
        return value
    if type(value).__name__ in ("NAType", "NaTType"):  # pandas
        return None
    if type(value).__name__ == "datetime64":  # NumPy's tolist may give nanoseconds.
        return None if value != value else str(value)
    if hasattr(value, "tolist"):  # NumPy
        native = value.tolist()
        if type(native) is not type(value):  # A long double has no native type.
            return _plain(native, other)
    if isinstance(value, (numbers.Real, decimal.Decimal)):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, (datetime.date, datetime.time)):
        return value.isoformat()
    if isinstance(value, uuid.UUID):
        return str(value)
    if hasattr(value, "items"):
        return {str(key): _plain(item, other) for key, item in value.items()}
    if isinstance(value, (list, tuple, set, frozenset)):
        return [_plain(item, other) for item in value]
    return other(value)


def _amounts(given: Any) -> Any:
    """A number as a float, or a mapping with its values so. The guard names any that is neither."""
    if hasattr(given, "items"):
        return {name: _amounts(amount) for name, amount in given.items()}
    with suppress(TypeError, ValueError):
        return float(given)
    return given


def _identifier(what: str, value: Any) -> str:
    """A unit or an id as text. `str` would make one unit, "None", of all that are missing."""
    if isinstance(value, decimal.Decimal) and value.is_finite():
        return str(int(value) if value == int(value) else value)
    plain = _plain(value, other=lambda _: None)
    if isinstance(plain, float) and plain.is_integer() and abs(plain) < 2**53:
        plain = int(plain)
    if isinstance(plain, (str, int)) and not isinstance(plain, bool):
        return str(plain)
    raise GuardError(
        f"the {what} is missing or unusable (a {type(value).__name__}); "
        "give text, a whole number, a UUID or a date",
        code="invalid",
    )
