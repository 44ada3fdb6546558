import { number, percent } from "../../support/text/numbers.ts";
import { someQuoted } from "../../support/text/words.ts";
import { ENOUGH_ROWS, type Judgement } from "./judge.ts";
import type { Target } from "./policies.ts";

/** What the log cannot say of a policy, in sentences. */
export function gapsOf(judged: Judgement, { unlogged }: Target): string[] {
  const { meanWeight, effectiveRows, covered, propensitiesRefuted } = judged;
  const gaps: string[] = [];
  if (unlogged.size > 0) gaps.push(`It plays ${someQuoted(unlogged)}, which the log never served.`);
  if (covered) return gaps;
  if (propensitiesRefuted) {
    gaps.push(
      `Its mean weight is ${number(meanWeight)}, where right propensities give 1 at most. They ` +
        `are wrong, or rows are missing, so none of its figures can be trusted.`,
    );
  } else if (effectiveRows < ENOUGH_ROWS) {
    gaps.push(`The log seldom did what it would do: it has under ${ENOUGH_ROWS} effective rows.`);
  } else if (meanWeight < 1) {
    gaps.push(
      `The log covers about ${percent(meanWeight)} of what it would do. The rest had little or ` +
        `no chance of being served, and the bound counts it at its worst.`,
    );
  } else {
    gaps.push(
      `Its mean weight is ${number(meanWeight)}, far from 1: a few rows count for too much.`,
    );
  }
  return gaps;
}
