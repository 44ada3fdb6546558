import type { Context } from "../../streams/model/context.ts";
import { counted, figure } from "../text/numbers.ts";
import { listed } from "../text/phrases.ts";
import { some } from "../text/words.ts";

/** What the agent was told of a visitor, as a sentence if it was told anything. */
export function contextText(context: Context | undefined): string[] {
  const { segment, features, armFeatures, baselineArm, baselineValue } = context ?? {};
  const pairs = features?.indices.map((index, i) => `${index} = ${figure(features.values[i])}`);
  const parts = [
    segment !== undefined && `segment ${segment}`,
    pairs && `the features ${pairs.length > 0 ? `(${some(pairs)})` : "all 0"}`,
    armFeatures && `features for ${counted(armFeatures.length, "arm")}`,
    baselineArm !== undefined && `the baseline's arm ${baselineArm}`,
    baselineValue !== undefined && `its value ${figure(baselineValue)}`,
  ].filter((part) => typeof part === "string");
  return parts.length > 0 ? [`The context was ${listed(parts)}.`] : [];
}
