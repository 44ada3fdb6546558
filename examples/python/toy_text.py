"""Writes a Gymnasium toy-text environment as Belay's tables, with a scenario that runs them.

    python3 toy_text.py FrozenLake-v1 lake --set is_slippery=false
    belay scenario lake/scenario.yaml
"""

import argparse
import csv
import json
from collections import Counter
from functools import lru_cache
from itertools import product
from pathlib import Path

import gymnasium
from gymnasium.envs.toy_text import blackjack

SCENARIO = """\
description: {name}
episodes: 2000
environment:
  kind: table
  transitions: transitions.csv
  initial: initial.csv
  horizon: {horizon}
baseline: uniform
constraint: {{ alpha: 0.1 }}
agents:
  - {{ learner: ucbvi }}
  - {{ learner: ucbvi, wrappers: [lcbce] }}
"""


def model_of(env):
    """`P[state][action]`, a list of (probability, next state, reward, done); and the first state."""
    if isinstance(env, blackjack.BlackjackEnv):
        return blackjack_model(env)
    if not hasattr(env, "P"):
        raise ValueError("it has no table of transitions, so it is not a toy-text environment")
    if getattr(env, "fickle_passenger", False):
        raise ValueError("its table leaves out the fickle passenger")
    return env.P, dict(enumerate(env.initial_state_distrib))


def blackjack_model(env):
    """Blackjack keeps no table, but its deck never runs out, so one follows from its rules."""
    odds = {card: count / len(blackjack.deck) for card, count in Counter(blackjack.deck).items()}

    @lru_cache(maxsize=None)
    def endings(hand):
        """The chance of each score that a dealer ends with, and whether it is a natural."""
        if blackjack.sum_hand(hand) >= 17:
            return {(blackjack.score(hand), blackjack.is_natural(hand)): 1}
        chances = Counter()
        for card, chance in odds.items():
            for ending, later in endings(tuple(sorted((*hand, card)))).items():
                chances[ending] += chance * later
        return chances

    def payout(hand, dealer, dealer_natural):
        reward = blackjack.cmp(blackjack.score(hand), dealer)
        if blackjack.is_natural(hand) and env.sab:
            return reward if dealer_natural else 1
        return 1.5 if blackjack.is_natural(hand) and env.natural and reward == 1 else reward

    def visit(hand, shown):
        # A natural pays otherwise than another 21, so it is a state of its own.
        kind = "natural" if blackjack.is_natural(hand) else ["hard", "soft"][blackjack.usable_ace(hand)]
        state = f"{kind} {blackjack.sum_hand(hand)} against {shown}"
        if state not in table:
            stick = [(p, "over", payout(hand, *end), True) for end, p in endings((shown,)).items()]
            table[state] = {0: stick, 1: []}
            for card, p in odds.items():
                bust = blackjack.is_bust((*hand, card))
                hit = (p, "over", -1, True) if bust else (p, visit((*hand, card), shown), 0, False)
                table[state][1].append(hit)
        return state

    table, initial = {}, Counter()
    for first, second, shown in product(odds, repeat=3):
        initial[visit((first, second), shown)] += odds[first] * odds[second] * odds[shown]
    return table, initial


def write(path, header, rows):
    with open(path, "x", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])


def setting(text):
    key, value = text.split("=", 1)
    try:
        return key, json.loads({"True": "true", "False": "false"}.get(value, value))
    except ValueError:
        return key, value


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("name", help="such as FrozenLake-v1")
    parser.add_argument("folder", type=Path, help="a new folder for the files")
    parser.add_argument("--horizon", type=int, help="by default its own limit on steps, or 100")
    parser.add_argument(
        "--set", type=setting, action="append", default=[], metavar="KEY=VALUE",
        help="an argument of gymnasium.make",
    )
    args = parser.parse_args()
    try:
        env = gymnasium.make(args.name, **dict(args.set))
        table, initial = model_of(env.unwrapped)
        args.folder.mkdir(parents=True)
    except (gymnasium.error.Error, KeyError, OSError, TypeError, ValueError) as error:
        parser.exit(2, f"error: cannot write {args.name}: {error}\n")

    write(
        args.folder / "transitions.csv",
        ["state", "action", "next_state", "probability", "reward", "done"],
        [
            [state, action, following, float(probability), float(reward), int(done)]
            for state, actions in table.items()
            for action, outcomes in actions.items()
            for probability, following, reward, done in outcomes
        ],
    )
    starts = [[state, float(chance)] for state, chance in initial.items() if chance > 0]
    write(args.folder / "initial.csv", ["state", "probability"], starts)
    horizon = args.horizon or env.spec.max_episode_steps or 100
    scenario = args.folder / "scenario.yaml"
    scenario.write_text(SCENARIO.format(name=args.name, horizon=horizon), encoding="utf-8")
    print(scenario)


if __name__ == "__main__":
    main()
