import assert from "node:assert/strict";
import * as rx from "rxjs";
import * as belay from "../../../mod.ts";
import { Agent } from "../../../streams/agent/agent.ts";
import { scripted } from "../../support.ts";
import { arm, ARMS, decide, given, outcome } from "../history.ts";

const { map, pipe, scan, tap } = rx;
const { lcbce, ramp, ratchet, returnsBound, withEvents } = belay;

const PARTS = {
  environment: belay.bandit({ means: [0.5, 0.1, 0.7] }),
  baseline: arm(0),
  constraint: { alpha: 0.1 },
  learner: belay.ucb(),
  episodes: 60,
};
const guard = () => lcbce({ bound: returnsBound() });
const playing = (policy) => map((candidate) => ({ ...candidate, policy }));
const eventsOf = (parts) => rx.lastValueFrom(belay.live({ ...PARTS, ...parts }).pipe(rx.toArray()));
const choicesOf = (events) =>
  events.filter(({ type }) => type === "MixtureChosen").map((one) => [one.wrapper, one.choice]);

Deno.test("a tap anywhere sees what flows there, and changes no event", async () => {
  const kinds = [[], [], []];
  const [before, between, after] = kinds.map((seen) => tap(({ policy }) => seen.push(policy.kind)));
  const parts = { learner: scripted(() => arm(1)), episodes: 1 };
  const tapped = await eventsOf({
    ...parts,
    wrappers: [before, pipe(ramp(), between, guard()), after],
  });
  assert.deepEqual(kinds, [["deterministic"], ["episode-mixture"], ["deterministic"]]);
  const plain = await eventsOf({ ...parts, wrappers: [ramp(), guard()] });
  assert.deepEqual(tapped.slice(1), plain.slice(1));
  assert.deepEqual([tapped[0].guarantee, tapped[0].wrappers], ["certified", plain[0].wrappers]);
});

Deno.test("what operators change is their choice, named after their place", () => {
  const when = (...wrappers) => choicesOf(given({ wrappers }).when(arm(1)));
  assert.deepEqual(when(playing(arm(2))), [["operator", "other"]]);
  assert.deepEqual(when(playing(arm(2)), ramp(), playing(arm(0))), [
    ["operator before ramp", "other"],
    ["ramp", "episode-mixture"],
    ["operator after ramp", "baseline"],
  ]);
  assert.deepEqual(when(ramp(), map((one) => structuredClone(one))), [["ramp", "episode-mixture"]]);
});

Deno.test("an operator may subscribe twice to a wrapper, or make one as it is subscribed to", () => {
  const twice = (source) => rx.zip(source, source).pipe(map(([one]) => one));
  const deferred = (source) => rx.defer(() => source.pipe(ramp()));
  assert.deepEqual(choicesOf(given({ wrappers: [deferred, guard(), twice] }).when(arm(1))), [
    ["ramp", "episode-mixture"],
    ["lcbce", "baseline"],
  ]);
});

Deno.test("no operator can undo a wrapper", () => {
  let proposed;
  const restoring = [tap((one) => proposed = one), guard(), map(() => proposed)];
  const around = (source) => rx.merge(source.pipe(rx.ignoreElements(), guard()), source);
  const stale = pipe(
    rx.startWith({ episode: 0, policy: arm(1) }),
    rx.pairwise(),
    map(([one]) => one),
  );
  const hidden = pipe(playing(arm(1)), guard(), rx.catchError(() => rx.NEVER));
  for (
    const [wrappers, refusal] of [
      [[guard(), playing(arm(1))], /operator after lcbce changed the policy in decision 1/],
      [restoring, /changed the policy/],
      [[guard(), hidden], /changed the policy/],
      [[guard(), tap((one) => one.policy = arm(1))], /changed the policy/],
      [[guard(), tap(({ policy }) => policy.actions[0][0] = 1)], /read.only/],
      [[ramp(), tap(({ policy }) => policy.weight = 1)], /read.only/],
      [[guard(), rx.filter(() => false)], /0 candidates/],
      [[guard(), rx.mergeMap((one) => [one, one])], /2 candidates/],
      [[guard(), stale], /other than the decision's candidate/],
      [[around], /went around lcbce/],
      [[rx.mergeMap((one) => rx.of(one).pipe(guard()))], /must take its candidates from a run/],
    ]
  ) assert.throws(() => given({ wrappers, baseline: arm(0) }).when(arm(1)), refusal);
});

Deno.test("an operator can edit neither a built-in learner's policy nor an outcome", async () => {
  const editing = withEvents((events) =>
    rx.mergeWith(events.pipe(tap(({ rewards }) => rewards?.fill(1)), rx.ignoreElements()))
  );
  for (const operator of [tap(({ policy }) => policy.actions[0][0] = 1), editing]) {
    await assert.rejects(belay.run({ ...PARTS, wrappers: [operator, guard()] }), /read.only/);
  }
});

Deno.test("an operator's veto leaves each ledger as a declared wrapper's veto does", async () => {
  const vetoes = ({ episode }) => episode % 3 === 0;
  const plain = map((one) => vetoes(one) ? { ...one, policy: arm(0) } : one);
  const declared = belay.defineWrapper({
    name: "third",
    guards: null,
    vetoOnly: true,
    reserves: true,
    bounds: [],
    create: ({ baseline }) => ({
      initial: () => null,
      evolve: () => null,
      decide: (_, one) => ({
        policy: vetoes(one) ? baseline : one.policy,
        compared: { have: 0, need: 0 },
      }),
    }),
  });
  const mixing = [belay.epsMix, belay.stepMix].map((mix) => mix({ bound: belay.armsBound() }));
  for (const wrapper of [ramp(), guard(), ratchet(), ...mixing]) {
    for (const feedback of [{}, { delay: 5 }]) {
      // The declared one takes half of δ.
      const [one, other] = await Promise.all([[plain, 0.05], [declared, 0.1]].map(
        async ([veto, delta]) => {
          const constraint = { alpha: 0.1, delta };
          return (await eventsOf({ wrappers: [wrapper, veto], feedback, constraint }))
            .filter((event) => event.wrapper === wrapper.definition.name || "value" in event)
            .map(({ compared, value }) => compared ?? value);
        },
      ));
      assert.deepEqual(one, other);
    }
  }
});

Deno.test("an operator hears of late outcomes only as they settle", () => {
  const heard = [];
  const listening = withEvents((events) => {
    events.subscribe(({ type, episode }) => heard.push(`${type} ${episode}`));
    return rx.identity;
  });
  const { agent, when } = given({ wrappers: [listening], late: true });
  when(arm(1));
  when(arm(2));
  agent.evolve(outcome(2, 2, 1));
  assert.deepEqual(heard, []);
  agent.evolve(outcome(1, 1, 0));
  const types = ["PolicyProposed", "PolicyCommitted", "EpisodeCompleted"];
  assert.deepEqual(heard, [1, 2].flatMap((episode) => types.map((type) => `${type} ${episode}`)));
});

Deno.test("events rebuild an operator's state, and a snapshot is never taken in their place", () => {
  for (const late of [false, true]) {
    for (const wrapper of [ramp(), ratchet(), guard()]) {
      const built = () => {
        const seen = [];
        const spy = tap((one) => seen.push(structuredClone(one)));
        const everyThird = pipe(
          scan(([count], one) => [count + 1, one], [0]),
          map(([count, one]) => count % 3 === 0 ? { ...one, policy: arm(0) } : one),
        );
        const wrappers = [spy, wrapper, spy, everyThird, spy];
        return { seen, agent: new Agent({ ...ARMS, learner: belay.ucb(), wrappers, late }) };
      };
      const [whole, rebuilt] = [built(), built()];
      for (let episode = 1; episode <= 20; episode++) {
        const events = decide(whole.agent);
        const { policy } = events.at(-1);
        const side = policy.explore ? "explore" : null;
        const result = outcome(
          episode,
          (policy.explore ?? policy).actions[0][0],
          episode % 2,
          side,
        );
        whole.agent.evolve(result);
        for (const event of structuredClone([...events, result])) rebuilt.agent.evolve(event);
      }
      assert.deepEqual(decide(rebuilt.agent), decide(whole.agent));
      assert.deepEqual(rebuilt.seen, whole.seen);
      assert.equal(whole.agent.saveAs(structuredClone), undefined);
    }
  }
  const agent = new Agent({ ...ARMS, learner: belay.ucb(), wrappers: [pipe(ramp(), guard())] });
  assert.notEqual(agent.saveAs(structuredClone), undefined);
});

Deno.test("a wrapper that reads what nobody knows gets undefined, and no decision is made", () => {
  const read = [];
  const reading = (create) => {
    const declared = { name: "mine", guards: "per-episode", vetoOnly: true, bounds: [] };
    const wrappers = [belay.defineWrapper({ ...declared, reserves: true, create })];
    return given({ wrappers, late: true, baselineValue: undefined }).when(arm(1));
  };
  const passing = (isUnsafe) => (setting) => ({
    initial: () => null,
    evolve: () => null,
    decide: (_, { policy }) => ({
      policy: isUnsafe(setting) ? setting.baseline : policy,
      compared: { have: 0, need: 0 },
    }),
  });
  const refusal = /mine needs the floor as a number/;
  assert.throws(() => reading(({ floor }) => read.push(floor)), refusal);
  assert.deepEqual(read, [undefined]);
  assert.throws(() => reading(passing(({ floor }) => 0 < floor)), refusal);
  assert.deepEqual(choicesOf(reading(passing((setting) => !belay.knows(setting, "floor")))), [
    ["mine", "baseline"],
  ]);
});

Deno.test("an operator cannot edit the baseline that it is given", async () => {
  const editing = withEvents((_, { baseline }) => {
    baseline.actions[0][0] = 1;
    return rx.identity;
  });
  const baseline = belay.deterministic([[0]]);
  await assert.rejects(
    belay.run({ ...PARTS, baseline, wrappers: [editing, guard()] }),
    /read.only/,
  );
});

Deno.test("a mistake in an operator or a declaration is told with its remedy", () => {
  const declared = (fields) => () =>
    belay.defineWrapper({ name: "mine", guards: null, bounds: [], ...fields });
  for (
    const [make, message] of [
      [() => rx.filter(() => false), /or drop one, as filter does: to veto, pass on/],
      [() => map((one) => [one, 0]), /End it with a map to the candidate/],
      [() => ramp, /must be called to make it/],
      [() => withEvents((events) => events), /given to withEvents must return an operator/],
      [declared({ guards: "total" }), /mine's guards is total; it must be "per-episode"/],
      [declared({ bounds: undefined }), /mine's bounds is undefined; it must be a list/],
    ]
  ) {
    assert.throws(() => given({ wrappers: [make()] }).when(arm(1)), {
      name: "InputError",
      message,
    });
  }
});

Deno.test("ratchet tries no proposal that an operator before it replaced", async () => {
  const allowed = map((one) => one.policy.actions[0][0] === 1 ? { ...one, policy: arm(2) } : one);
  const events = await eventsOf({
    environment: belay.bandit({ means: [0.5, 0.9, 0.9] }),
    learner: scripted((episode) => arm(episode % 10 === 0 ? 1 : 2)),
    wrappers: [allowed, ratchet()],
    feedback: { batch: 10 },
    episodes: 300,
  });
  const pulled = events.flatMap((event) => event.type === "EpisodeCompleted" ? event.actions : []);
  assert.deepEqual(new Set(pulled), new Set([0, 2]));
  assert.ok(events.at(-1).summary.champion.proposedAt > 0);
});

Deno.test("an operator that chooses otherwise after a restart leaves the ledger as it was", () => {
  const agentWith = (vetoes) => {
    const byClock = withEvents((_, { baseline }) =>
      map((one) => vetoes(one.episode) ? { ...one, policy: baseline } : one)
    );
    const wrappers = [guard(), byClock];
    return new Agent({ ...ARMS, late: true, learner: scripted(() => arm(1)), wrappers });
  };
  const [first, second] = [agentWith((episode) => episode % 3 === 0), agentWith(() => false)];
  for (let episode = 1; episode <= 40; episode++) {
    const events = decide(first);
    const played = outcome(episode, events.at(-1).policy.actions[0][0], episode % 2);
    first.evolve(played);
    for (const event of [...events, played]) second.evolve(event);
  }
  assert.ok(second.unrepeatedEpisode > 0);
  assert.deepEqual(decide(second), decide(first));
});
