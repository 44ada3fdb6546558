"""Lets Belay run a learner written in Python. It needs only the standard library: copy it beside yours.

    import belay_learner

    class InTurn:
        def __init__(self, setting):
            self.arms = setting.problem.actions

        def observe(self, episode):
            pass

        def propose(self, request):
            return request.episode % self.arms

    belay_learner.run(InTurn)

Learn in `observe`, and change nothing in `propose`: a resumed run repeats only the first. `random`
and `numpy.random` are seeded before each call, and each argument has a `seed` for other generators.
"""

from __future__ import annotations

import json
import os
import random
import re
import sys
from types import SimpleNamespace
from typing import Any, Callable, NamedTuple


class Stochastic(NamedTuple):
    """A policy as probabilities: `[action]`, `[state][action]` or `[step][state][action]`."""

    probabilities: Any


def run(make_learner: Callable[[SimpleNamespace], Any]) -> None:
    """Answers Belay until its run ends. `make_learner` is a class, or any function of the setting.

    `propose` returns an arm, an action for each `[state]` or each `[step][state]`, or a `Stochastic`.
    """
    # The protocol takes both streams for itself, so print() and C libraries write to stderr.
    requests = os.fdopen(os.dup(0), encoding="utf-8")
    answers = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    print('\n{"belay": 1}', file=answers, flush=True)
    for line in requests:
        message = json.loads(line)
        kind = message.pop("type")
        _seed(message["seed"])
        answer = {}
        if kind == "start":
            options = message.pop("options")
            learner = make_learner(SimpleNamespace(**vars(_named(message)), options=options))
        elif kind == "observe":
            learner.observe(_named(message))
        else:
            answer = _policy(learner.propose(_named(message)))
        print(json.dumps(answer, allow_nan=False), file=answers, flush=True)


def _seed(seed: int) -> None:
    random.seed(seed)
    if "numpy" in sys.modules:
        sys.modules["numpy"].random.seed(seed)


def _named(data: Any) -> Any:
    """JSON objects as attributes in Python's style, such as `problem.reward_range`."""
    if not isinstance(data, dict):
        return data
    return SimpleNamespace(
        **{re.sub("([A-Z])", r"_\1", key).lower(): _named(value) for key, value in data.items()}
    )


def _policy(proposal: Any) -> dict[str, Any]:
    if not isinstance(proposal, Stochastic):
        return {"actions": _table(proposal, 2)}
    tables = _table(proposal.probabilities, 3)
    return {"probabilities": [[_whole(row) for row in table] for table in tables]}


def _whole(row: list[float]) -> list[float]:
    """Mends the rounding of 32-bit floats. A greater fault is left for Belay to report."""
    total = sum(row)
    return [chance / total for chance in row] if abs(total - 1) < 1e-5 else row


def _table(data: Any, depth: int) -> Any:
    """Lists in lists to this depth, from lists, tuples, arrays or tensors of that depth or less."""
    table = inner = _plain(data)
    while isinstance(inner, list) and inner:
        inner, depth = inner[0], depth - 1
    for _ in range(depth):
        table = [table]
    return table


def _plain(data: Any) -> Any:
    if hasattr(data, "tolist"):
        return data.tolist()
    return [_plain(item) for item in data] if isinstance(data, (list, tuple)) else data
