import { counted } from "../../text/numbers.ts";
import type { Headline } from "./headline.ts";

/** The warnings that data are few, as most are somewhere. Any other says that they may mislead. */
const THIN = /: (too little data|no rows|under \d+ rows) for \d| has no trials column, so /;

export function castsDoubt(warning: string): boolean {
  return !THIN.test(warning);
}

/** A headline that owns up to its data's warnings: first of all, if the data may mislead. */
export function doubted(headline: Headline, warnings: readonly string[]): Headline {
  if (warnings.length === 0) return headline;
  const { agent, text, answers } = headline;
  const which = warnings.length > 1 ? counted(warnings.length, "warning") : "warning";
  if (!warnings.some(castsDoubt)) {
    return { ...headline, text: `${text} The data may be too few in places: see the ${which}.` };
  }
  return {
    agent,
    text: `This result rests on doubtful data: read the ${which} before you rely on it. ${text}`,
    answers: answers.map((answer) =>
      answer.tone === "good" ? { ...answer, reply: "Only if the data hold", tone: "plain" } : answer
    ),
  };
}
