// Converts the events of earlier formats as they are read, so that nothing else knows of them.

import type { Comparison } from "../events/events.ts";
import type { ExperimentSpec } from "../events/live.ts";
import { rampReading, rampReport } from "../wrappers/ramp_report.ts";
import type { Fields } from "./checks.ts";

/** How those formats' reasons, after a wrapper's name, say that its proof needs a steady world. */
const UNSTEADY = /^('s \S+ bound)? (assumes (a steady|that)|must be told) /;

/** The unchecked wrappers of a header of those formats, each with the reason that is its `unsteady`. */
export function withUnsteady(wrappers: unknown, reasons: unknown): unknown {
  if (!Array.isArray(wrappers) || !Array.isArray(reasons)) return wrappers;
  return wrappers.map((wrapper) => {
    const name = String(wrapper?.name);
    const reason = reasons.map(String)
      .find((one) => one.startsWith(name) && UNSTEADY.test(one.slice(name.length)));
    const varies = reason?.startsWith(`${name} assumes a steady`) ? "time" : "context";
    return reason ? { ...wrapper, unsteady: { varies, reason } } : wrapper;
  });
}

/** The fields of an event of format 1 or 2, as format 3 has them. `spec` is a live experiment's. */
export function inTodaysFormat(fields: Fields, spec?: ExperimentSpec): Fields {
  const compared = fields.compared as Comparison;
  if (fields.type === "UnitsUnrecorded") {
    const { count: unrecorded, ...fact } = fields;
    const none = { repeated: 0, returning: 0, unknownRewards: 0, busiest: [], unseen: [] };
    return { ...fact, type: "RequestsCounted", unrecorded, ...none };
  }
  const header = Object(fields.type === "RunForked" ? fields.header : fields);
  if (header.varies) header.wrappers = withUnsteady(header.wrappers, header.reasons);
  if (!compared || fields.report) return fields;
  if (fields.type === "LedgerRead") {
    const holdout = spec?.wrappers.find(({ kind }) => kind === "ramp")?.holdout;
    return { ...fields, ...rampReading(compared, Number(holdout)) };
  }
  // A user's own wrapper may have had a built-in's name, so its terms must match too.
  if (fields.wrapper === "ramp" && "gainLow" in compared) fields.report = rampReport(compared);
  if (fields.wrapper === "ratchet" && "championLow" in compared) {
    const champion = { proposedAt: compared.champion || null, provenValue: compared.championLow };
    fields.report = { champion };
  }
  return fields;
}
