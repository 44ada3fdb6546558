// A unit's row is kept for ever, so its decision and its report are packed as lists of numbers.

import { Buffer } from "node:buffer";
import type { Assignment } from "../../../actors/experiment/serve.ts";
import type { Report } from "../../../actors/experiment/unit_report.ts";
import type { Match } from "../../../streams/events/verdicts.ts";
import { pack, unpack } from "./packed_numbers.ts";
import type { UnitRow } from "./tables.ts";

/** Only late rewards are weighed by a match's chance, which is an estimate, so four places will do. */
const PLACES = 1e4;

export function packDecision(assignment: Assignment): Buffer {
  const { episode, action, probability, weight, due, segment, matches } = assignment;
  // A weight is nearly always 0, or 1 over the probability.
  const weighed = weight === 0 ? 0 : weight === 1 / probability ? 1 : -weight;
  const numbers = [episode, action, probability, weighed, due, (segment ?? -1) + 1];
  for (const [arm, chance, served] of matches) {
    numbers.push(2 * (arm + 1) + served, Math.round(PLACES * chance));
  }
  return pack(numbers);
}

export function assignmentIn({ unit, decision, report }: UnitRow): Assignment {
  const [episode, action, probability, weighed, due, segment, ...rest] = unpack(decision!);
  const matches: Match[] = [];
  for (let i = 0; i < rest.length; i += 2) {
    matches.push([(rest[i] >> 1) - 1, rest[i + 1] / PLACES, (rest[i] & 1) as 0 | 1]);
  }
  return {
    unit,
    episode,
    action,
    probability,
    weight: weighed === 1 ? 1 / probability : Math.abs(weighed),
    due,
    segment: segment === 0 ? null : segment - 1,
    matches,
    report: reportIn(report),
  };
}

/** The flags that come first in a report. The count of its metrics is in the bits above them. */
const [REWARD, FINAL, FALLBACK, METRICS] = [1, 2, 4, 8];

/** Undefined for a report with more than a reward, flags and metrics. */
function numbersOf({ reward, final, fallback, metrics = {}, ...rest }: Report):
  | number[]
  | undefined {
  if (Object.values(rest).some((value) => value !== undefined)) return undefined;
  const parts = Object.entries(metrics);
  const flags = (final ? FINAL : 0) + (fallback ? FALLBACK : 0) + METRICS * parts.length;
  const numbers = reward === undefined ? [flags] : [flags + REWARD, reward];
  for (const [metric, part] of parts) {
    const own = numbersOf(part);
    if (!own) return undefined;
    numbers.push(Number(metric), ...own);
  }
  return numbers;
}

function takeReport(numbers: number[]): Report {
  const flags = numbers.shift()!;
  const reward = flags & REWARD ? { reward: numbers.shift() } : {};
  const length = Math.floor(flags / METRICS);
  const parts = Array.from({ length }, () => [numbers.shift(), takeReport(numbers)]);
  return {
    ...reward,
    ...flags & FINAL ? { final: true } : {},
    ...flags & FALLBACK ? { fallback: true } : {},
    ...length > 0 ? { metrics: Object.fromEntries(parts) } : {},
  };
}

/** A rare report is JSON. Its brace is an odd byte, and packed flags start with an even one. */
export function packReport(report: Report): Buffer {
  const numbers = numbersOf(report);
  return numbers ? pack(numbers) : Buffer.from(JSON.stringify(report));
}

export function reportIn(bytes: Uint8Array | null): Report | undefined {
  if (!bytes) return undefined;
  return bytes[0] & 1 ? JSON.parse(Buffer.from(bytes).toString()) : takeReport(unpack(bytes));
}
