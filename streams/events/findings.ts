import type { MixtureChosen } from "./events.ts";
import type { Summary } from "./summary.ts";

/** A user's own wrapper may have had a built-in's name first, so its terms must match too. */
export function byRamp({ wrapper, compared }: MixtureChosen): boolean {
  return wrapper === "ramp" && "gainLow" in compared;
}

/** What `ramp` and `ratchet` had proven at their last decision, read from the terms of their choice. */
export class Findings {
  #ramp: MixtureChosen | undefined;
  #ratchet: MixtureChosen | undefined;

  evolve(chosen: MixtureChosen): void {
    if (byRamp(chosen)) this.#ramp = chosen;
    if (chosen.wrapper === "ratchet" && "championLow" in chosen.compared) this.#ratchet = chosen;
  }

  get summary(): Pick<Summary, "measuredGain" | "champion"> {
    const [ramp, ratchet] = [this.#ramp?.compared, this.#ratchet?.compared];
    return {
      ...ramp && { measuredGain: { estimate: ramp.gain, low: ramp.gainLow, high: ramp.gainHigh } },
      ...ratchet &&
        { champion: { proposedAt: ratchet.champion || null, provenValue: ratchet.championLow } },
    };
  }
}
