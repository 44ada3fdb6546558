import { hold, type TotalBound, type TotalLogic } from "../agent/bound.ts";
import type { Held } from "../agent/logic.ts";
import type { WrapperSetting } from "../agent/wrapper.ts";
import type { AgentEvent, LowerBound, MixtureChosen } from "../events/events.ts";
import { InputError } from "../model/errors.ts";
import type { FloorOptions } from "../model/floor.ts";
import { type Policy, samePolicy } from "../model/policy.ts";
import type { Range } from "../model/problem.ts";

/** What the wrappers that guard a running total have in common. */
export interface CumulativeOptions extends FloorOptions {
  /** Treats V0 as unknown, and estimates it from the baseline's episodes with this bound. */
  readonly estimateBaseline?: TotalBound;
}

/**
 * Sorts episodes into the baseline's and the others, and says what the others must total. It goes
 * by the policy committed, before any coin: a mixture is non-baseline whichever side is drawn.
 */
export class Ledger {
  /** n0. */
  baselineEpisodes = 0;
  /** Whether the episode under way is a non-baseline one. */
  exploring = false;
  /** This wrapper's choice in the episode under way. Absent in history that a fork inherits. */
  chosen: MixtureChosen | undefined;
  /** The share of the wrapper's δ that is left for its other bounds. */
  readonly share: number;
  readonly #setting: WrapperSetting;
  readonly #estimate: Held<TotalLogic> | undefined;
  readonly #estimateName: string;

  constructor(setting: WrapperSetting, estimate: TotalBound | undefined) {
    this.#setting = setting;
    this.#estimateName = estimate?.name ?? "";
    this.#estimate = estimate && hold(estimate, setting, 1 / 3);
    this.share = estimate ? 1 / 3 : 1;
    if (this.#estimate && !this.#estimate.logic.upper) {
      throw new InputError(
        `the ${this.#estimateName} bound has no upper side, so it cannot estimate the baseline; ` +
          `use the returns bound`,
      );
    }
  }

  evolve(event: AgentEvent): void {
    if (event.type === "PolicyProposed") this.chosen = undefined;
    else if (event.type === "MixtureChosen") {
      if (event.wrapper === this.#setting.name) this.chosen = event;
    } else if (event.type !== "LCBComputed") {
      if (event.type === "PolicyCommitted") {
        this.exploring = !this.isBaseline(event.policy);
        if (!this.exploring) this.baselineEpisodes++;
      }
      if (!this.exploring) this.#estimate?.feed(event);
    }
  }

  isBaseline(policy: Policy): boolean {
    return samePolicy(policy, this.#setting.baseline);
  }

  /**
   * The lower bound to credit for the non-baseline episode under way. Later wrappers only veto, so
   * such an episode plays what this one passed on.
   */
  get credit(): number {
    const passed = this.chosen && this.chosen.choice !== "baseline";
    return (passed ? this.chosen!.compared.low : undefined) ?? this.#setting.problem.returnRange[0];
  }

  /** t·F − n0·V0, at the V0 that is worst among those that the data allow. */
  need(episode: number): number {
    const { floor, alpha } = this.#setting;
    const n0 = this.baselineEpisodes;
    if (!this.#estimate) return episode * floor - n0 * this.#setting.baselineValue;
    const [low, high] = this.#baselineRange();
    if (alpha === undefined) return episode * floor - n0 * low;
    // Piecewise linear in V0, so it is greatest at an end or at the kink.
    const at = (v: number): number => episode * (v - alpha * Math.abs(v)) - n0 * v;
    return Math.max(at(low), at(high), at(Math.min(Math.max(0, low), high)));
  }

  /** The bound on V0, when it is estimated. */
  get bounds(): LowerBound[] {
    if (!this.#estimate) return [];
    return [{ bound: this.#estimateName, of: "baseline", lcb: this.#baselineRange()[0] }];
  }

  #baselineRange(): Range {
    const [least, most] = this.#setting.problem.returnRange;
    const { logic, state } = this.#estimate!;
    const n0 = this.baselineEpisodes;
    if (n0 === 0) return [least, most];
    return [Math.max(least, logic.lower(state) / n0), Math.min(most, logic.upper!(state) / n0)];
  }
}
