import { type Observable, Subject } from "rxjs";
import { decisions, type Host } from "../../streams/agent/agent.ts";
import type { Candidate, Learner, Proposal, Setting } from "../../streams/agent/logic.ts";
import { UNNUMBERED } from "../../streams/events/events.ts";
import { Summariser, SUMMARY_EVENTS } from "../../streams/events/summariser.ts";
import type { Summary } from "../../streams/events/summary.ts";
import { freezeDeep, type Policy, samePolicy } from "../../streams/model/policy.ts";

/** What may act at the boundary between two episodes, and only there. */
export interface Boundary {
  /** Stops the run, with no `RunCompleted`, so that it can be resumed. */
  readonly signal?: AbortSignal;
  /** Called with the number of episodes played. The driver waits if it returns a promise. */
  readonly between?: (episodes: number) => void | Promise<void>;
}

/** Owns the episode boundary: it starts an episode when the last one's events have drained. */
export class Driver {
  readonly #host: Host;
  readonly #baseline: Policy;
  readonly #summariser = new Summariser();
  readonly #turns = new Subject<number>();
  readonly #proposals: Subject<Candidate>;
  #proposal: Proposal | Promise<Proposal> | undefined;
  #passed: Candidate | undefined;
  #passes = 0;
  #completed = 0;

  /** `wrapped` is what comes out of the wrappers when candidates go into `proposals`. */
  constructor(
    host: Host,
    learner: Learner,
    setting: Setting,
    proposals: Subject<Candidate>,
    wrapped: Observable<Candidate>,
  ) {
    const { dispatcher } = host;
    this.#host = host;
    this.#baseline = setting.baseline;
    this.#proposals = proposals;
    const logic = learner.create(setting);
    const propose = decisions(logic, host, "learner", (episode) => episode, setting.history);
    dispatcher.subscribe(this.#turns.pipe(propose), (proposal) => this.#proposal = proposal);
    dispatcher.subscribe(wrapped, (candidate) => {
      this.#passed = candidate;
      this.#passes++;
    });
    dispatcher.fold(SUMMARY_EVENTS, (event) => this.#summariser.evolve(event));
    dispatcher.fold(["EpisodeCompleted"], ({ episode }) => this.#completed = episode);
  }

  /** Plays on from the events so far, which must include `RunStarted`. */
  async drive({ signal, between }: Boundary): Promise<Summary> {
    const { dispatcher } = this.#host;
    const run = this.#summariser;
    let stopped = signal?.aborted ?? false;
    const stop = (): void => void (stopped = true);
    signal?.addEventListener("abort", stop);
    try {
      await dispatcher.drain();
      while (this.#completed < run.header.episodes && !run.halted) {
        if (stopped) return run.summary;
        const episode = this.#completed + 1;
        this.#turns.next(episode);
        dispatcher.drain();
        const proposal = this.#proposal!;
        this.#commit(episode, proposal instanceof Promise ? await proposal : proposal);
        const outcome = dispatcher.drain();
        if (outcome) await outcome;
        if (this.#completed !== episode) throw new Error(`episode ${episode} was never played`);
        dispatcher.publish({ seq: UNNUMBERED, type: "EpisodeEnded", episode });
        dispatcher.drain();
        const pause = between?.(episode);
        if (pause) await pause;
      }
    } finally {
      signal?.removeEventListener("abort", stop);
    }
    const { summary } = run;
    dispatcher.publish({ seq: UNNUMBERED, type: "RunCompleted", summary });
    await dispatcher.drain();
    return summary;
  }

  #commit(episode: number, { policy: proposed, scores }: Proposal): void {
    const { dispatcher } = this.#host;
    if (!proposed?.kind) throw new Error(`the learner proposed no policy in episode ${episode}`);
    freezeDeep(proposed);
    dispatcher.publish({ seq: UNNUMBERED, type: "PolicyProposed", episode, policy: proposed });
    dispatcher.drain();
    this.#proposals.next({ episode, policy: proposed, scores });
    dispatcher.drain();
    if (this.#passes !== 1 || this.#passed!.episode !== episode) {
      throw new Error(
        `${this.#passes} candidates left the wrappers in episode ${episode}; ` +
          `an operator must pass on exactly one for each that it gets, at once`,
      );
    }
    this.#passes = 0;
    const { policy } = this.#passed!;
    const source = policy === proposed
      ? "learner"
      : samePolicy(policy, this.#baseline)
      ? "baseline"
      : "wrapper";
    dispatcher.publish({ seq: UNNUMBERED, type: "PolicyCommitted", episode, source, policy });
  }
}
