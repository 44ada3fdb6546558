import type { Wrapper } from "../agent/wrapper.ts";
import { searchHandover } from "./handover_search.ts";
import { handover, type PerEpisodeOptions, perEpisodeWrapper } from "./per_episode.ts";

/** StepNoMix: StepMix without its mixed step. It hands over at the first step that is safe outright. */
export function stepNoMix(options: PerEpisodeOptions): Wrapper {
  return perEpisodeWrapper("step-no-mix", options, (situation) => {
    const { setting: { baseline, problem }, proposal } = situation;
    return searchHandover(situation, ({ steps, safe }) => ({
      policy: steps === problem.horizon ? baseline : handover(baseline, proposal, steps, 1),
      lcb: safe,
    }));
  });
}
