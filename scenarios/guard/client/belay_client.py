"""A client for `belay serve`, on the standard library alone. Copy this file into your project.

    checkout = Client("http://127.0.0.1:8080", "checkout", baseline="control")
    choice = checkout.decide("visitor-1")
    checkout.observe("visitor-1", 1)

It serves the baseline whenever the guard gives no answer. Threads may share a client.
"""

from __future__ import annotations

import http.client
import itertools
import json
import logging
import math
import random
import threading
import time
import urllib.error
import urllib.parse
import urllib.request
from collections import OrderedDict
from typing import Any, Mapping, NamedTuple, Sequence

REMEMBERED_FALLBACKS = 100_000

_ARM_NAME: Any = object()
_log = logging.getLogger("belay")


class Choice(NamedTuple):
    """What to show a unit. On a fallback it is the baseline, with no probability or decision."""

    arm: str
    value: Any
    probability: float | None
    decision: int | None
    fallback: bool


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
    `timeout` seconds, and `observe` keeps trying for `observe_timeout` seconds.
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
    ) -> None:
        path = f"/v1/experiments/{urllib.parse.quote(experiment, safe='')}/"
        self._routes = [one.rstrip("/") + path for one in ([url] if isinstance(url, str) else url)]
        self._current = 0
        self._headers = {"Content-Type": "application/json"}
        if token:
            self._headers["Authorization"] = f"Bearer {token}"
        value = baseline if baseline_value is _ARM_NAME else baseline_value
        self._baseline = Choice(baseline, value, None, None, True)
        self._timeout = timeout
        self._retries = retries
        self._observe_timeout = observe_timeout
        self._fell_back: OrderedDict[str, None] = OrderedDict()
        self._lock = threading.Lock()

    def decide(
        self, unit: str, *, context: Mapping[str, Any] | None = None, candidate: str | None = None
    ) -> Choice:
        """What to show a unit. If the guard fails or refuses, logs why and gives the baseline."""
        asked = {"unit": unit, "context": context, "candidate": candidate}
        request = {key: value for key, value in asked.items() if value is not None}
        try:
            answer = self._post("decide", request, self._timeout, self._retries)
        except GuardError as error:
            with self._lock:
                self._fell_back[unit] = None
                if len(self._fell_back) > REMEMBERED_FALLBACKS:
                    self._fell_back.popitem(last=False)
            _log.warning("serving the baseline: %s", error)
            return self._baseline
        return Choice(
            answer["arm"], answer["value"], answer["probability"], answer["decision"], False
        )

    def observe(
        self, unit: str, reward: float, *, final: bool = False, fallback: bool = False
    ) -> str:
        """Reports a unit's reward, and raises GuardError if the guard could not be told.

        Gives "recorded", "late", or "unknown" if the guard holds no decision for the unit, as after
        a pause. Pass `fallback` on from `decide` if another process decided: a client remembers
        only its own.
        """
        report = {
            "unit": unit,
            "reward": float(reward),
            "final": bool(final),
            "fallback": bool(fallback) or unit in self._fell_back,
        }
        try:
            return self._post("observe", report, self._observe_timeout, math.inf)["status"]
        except GuardError as error:
            if error.code == "unknown-unit":
                return "unknown"
            raise

    def _post(self, call: str, request: dict[str, Any], seconds: float, retries: float) -> Any:
        body = json.dumps(request).encode()
        deadline = time.monotonic() + seconds
        for attempt in itertools.count():
            server = self._current
            try:
                return self._send(self._routes[server] + call, body, deadline - time.monotonic())
            except GuardError as error:
                if error.status is not None and error.status < 500 and error.status != 429:
                    raise
                self._current = (server + 1) % len(self._routes)
                pause = min(1000, 20 * 2**attempt) / 1000 * random.uniform(0.5, 1)
                if attempt >= retries or time.monotonic() + pause >= deadline:
                    raise
                time.sleep(pause)

    def _send(self, url: str, body: bytes, seconds: float) -> Any:
        request = urllib.request.Request(url, body, self._headers)
        try:
            try:
                with urllib.request.urlopen(request, timeout=max(0.001, seconds)) as response:
                    return json.load(response)
            except urllib.error.HTTPError as error:
                with error:
                    raise _refusal(error.code, error.read()) from None
        except (OSError, ValueError, http.client.HTTPException) as error:
            raise GuardError(f"the guard did not answer: {error}") from error


def _refusal(status: int, text: bytes) -> GuardError:
    try:
        body = json.loads(text)
        return GuardError(f"the guard answered {status}: {body['error']}", status, body.get("code"))
    except (ValueError, KeyError, TypeError):
        # A proxy's error pages are not the guard's JSON.
        return GuardError(f"the guard answered {status}: {text[:200]!r}", status)
