import { isDeepStrictEqual } from "node:util";
import { UNNUMBERED } from "../../../streams/events/events.ts";
import type { ExperimentSpec, LiveEvent } from "../../../streams/events/live.ts";
import { limitsIn } from "../../../actors/experiment/limits.ts";
import type { ExperimentState } from "../../../actors/experiment/state.ts";
import type { Aims } from "../../../streams/model/aims.ts";
import { InputError } from "../../../streams/model/errors.ts";
import type { Files } from "../../support/files/files.ts";
import { withEarlierDefaults } from "../catalogue/earlier_defaults.ts";
import { pathsOf } from "../spec/paths.ts";
import { number } from "../../support/text/numbers.ts";
import { duration } from "../../support/text/time.ts";
import { plain, quote } from "../../support/text/words.ts";
import { encodingIn } from "./encoding.ts";
import { LIMITS } from "./limits.ts";

const CHANGEABLE = ["arms", "learner", "maxPending", "until", "finish", "tolerance"];

export function refusal(change: string): InputError {
  return new InputError(
    `${change}, which would rewrite its history; undo that, or give the experiment a new name`,
  );
}

function demandSame(what: string, was: unknown, is: unknown): void {
  if (isDeepStrictEqual(was, is)) return;
  if (was && is && typeof was === "object" && typeof is === "object") {
    for (const key of Object.keys({ ...was, ...is })) {
      demandSame(`${what}.${plain(key)}`, Reflect.get(was, key), Reflect.get(is, key));
    }
  }
  const [from, to] = [was, is].map((value) =>
    /^(reward|metrics\.[^.]+)\.window$/.test(what) && typeof value === "number"
      ? duration(value / 1000)
      : plain(JSON.stringify(value) ?? "nothing")
  );
  throw refusal(`${what} has changed from ${from} to ${to}`);
}

/** Refuses a file whose experiment is no longer the one in the store. */
export function demandContinuity(
  { header }: Pick<ExperimentState, "header">,
  spec: ExperimentSpec,
  files: Files,
): void {
  const first = header.spec;
  if (spec.history && !isDeepStrictEqual(spec.history, first.history)) {
    throw new InputError(
      `history ${first.history ? "has changed" : "is new"}, and is read only as an experiment ` +
        `starts; leave it out, or give the experiment a new name`,
    );
  }
  const [before, after] = [first, spec].map((one) => ({
    ...one,
    history: undefined,
    // `categoryChanges` compares the categories.
    features: one.features && Object.fromEntries(
      Object.entries(one.features).map((
        [name, feature],
      ) => [name, "range" in feature ? feature : "categories"]),
    ),
    // The limits may change, and `aimsAfter` holds each arm to its known values.
    metrics: Object.fromEntries(
      Object.entries(one.metrics ?? {}).map((
        [name, { floor, perArm, ...rest }],
      ) => [name, {
        ...rest,
        isKnown: !!perArm,
        alpha: floor?.alpha,
        allowance: floor?.allowance ?? 0,
      }]),
    ),
    // A default that a release has written into a stored wrapper stands while the file is silent.
    wrappers: one.wrappers.map((wrapper, i) => ({
      holdout: first.wrappers[i]?.holdout,
      ...withEarlierDefaults(wrapper, header.versions.belay),
      baselineAtMost: undefined,
    })),
  }));
  for (const key of Object.keys({ ...first, ...spec })) {
    if (CHANGEABLE.includes(key)) continue;
    demandSame(key, Reflect.get(before, key), Reflect.get(after, key));
  }
  if ((first.learner.kind === "caller") !== (spec.learner.kind === "caller")) {
    demandSame("learner", first.learner.kind, spec.learner.kind);
  }
  for (const key of ["features", "metrics"] as const) {
    const [was, is] = [first, spec].map((one) => Object.keys(one[key] ?? {}).join(", "));
    demandSame(`the order of the ${key}`, was, is);
  }
  if (!first.arms !== !spec.arms) throw refusal(`arms is ${spec.arms ? "new" : "gone"}`);
  for (const { path } of pathsOf(spec.wrappers)) {
    if (header.files.some((file) => file.sha256 === files.sha256(path))) continue;
    throw refusal(`the wrappers' module ${path} has changed`);
  }
}

/**
 * The events that bring an experiment up to its file. `boundByArms` names a bound whose δ is split
 * among the arms, if it has one.
 */
export function changesTo(
  state: ExperimentState,
  spec: ExperimentSpec,
  boundByArms: string | undefined,
  at: number,
): LiveEvent[] {
  const seq = UNNUMBERED;
  const events: LiveEvent[] = [];
  const actions = new Map(state.arms.map(({ arm }, action) => [arm, action]));
  for (const { arm, value } of spec.arms ?? []) {
    if (!actions.has(arm)) actions.set(arm, actions.size);
    const action = actions.get(arm)!;
    const known = state.arms[action];
    if (known) demandSame(`the value of ${quote(arm)}`, known.value, value);
    else if (boundByArms) {
      throw refusal(`the arm ${quote(arm)} is new, and the ${boundByArms} bound splits δ by arms`);
    }
    if (!known || known.retired) events.push({ seq, type: "ArmAdded", at, action, arm, value });
  }
  if (actions.size > LIMITS.arms) {
    throw new InputError(`with the retired ones it has over ${number(LIMITS.arms)} arms`);
  }
  const listed = new Set((spec.arms ?? state.arms).map(({ arm }) => arm));
  state.arms.forEach(({ arm, retired }, action) => {
    if (!retired && !listed.has(arm)) events.push({ seq, type: "ArmRetired", at, action });
  });
  limitsIn(spec).forEach((baselineAtMost, metric) => {
    if (state.limits[metric].value === baselineAtMost) return;
    events.push({
      seq,
      type: "BaselineLimitChanged",
      baselineAtMost,
      ...spec.metrics && { metric },
    });
  });
  if (!isDeepStrictEqual(state.learner, spec.learner)) {
    events.push({ seq, type: "LearnerChanged", at, learner: spec.learner });
  }
  return events;
}

/**
 * The file's aims, with known values in the order of all the arms that the experiment has had. The
 * tests of harm are bets on one tolerance, which cannot change under them.
 */
export function aimsAfter(
  { trial, arms, header, categories }: ExperimentState,
  aims: Aims,
  spec: ExperimentSpec,
): Aims {
  const metrics = aims.metrics.map((metric, i) => {
    const before = trial?.aims.metrics[i] ?? metric;
    demandSame("tolerance", before.tolerance ?? before.margin, metric.tolerance ?? metric.margin);
    const { perArm: given, range = before.range } = spec.metrics?.[metric.name] ?? {};
    const perArm = given && arms.map(({ arm }, action) => {
      const { [action]: was = given[arm] } = before.perArm!;
      demandSame(`the ${metric.name} of ${quote(arm)}`, was, given[arm] ?? was);
      if (was >= range[0] && was <= range[1]) return was;
      throw refusal(
        `the ${metric.name} of ${quote(arm)} is outside the metric's range, ${range.join(" to ")}`,
      );
    });
    return perArm ? { ...metric, range, perArm } : metric;
  });
  const segments = encodingIn(header.spec, categories)?.contexts.segments ?? [];
  return { ...aims, metrics, segments };
}
