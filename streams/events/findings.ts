import type { MixtureChosen } from "./events.ts";
import type { Summary } from "./summary.ts";

/** What `ramp` and `ratchet` had proven at their last decision, read from the terms of their choice. */
export class Findings {
  #ramp: MixtureChosen | undefined;
  #ratchet: MixtureChosen | undefined;

  evolve(chosen: MixtureChosen): void {
    // A user's own wrapper may have had either name first.
    if (chosen.wrapper === "ramp" && "gainLow" in chosen.compared) this.#ramp = chosen;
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
