import { Subject } from "rxjs";
import { InputError } from "../model/errors.ts";
import type { Stream } from "../runtime/rx.ts";
import type { Candidate } from "./logic.ts";
import {
  isStack,
  plainOperatorFollows,
  type Stack,
  stackOf,
  type Wrapper,
  type WrapperDefinition,
} from "./wrapper.ts";

/** What a user's list of operators comes to. */
export interface Unstacked {
  /** Passes a candidate through the plain RxJS operators, which all come first. */
  preprocess(candidate: Candidate): Candidate;
  /** The wrappers after them. */
  readonly definitions: readonly WrapperDefinition[];
}

/** Pipes the operators together, and refuses an order that would void an earlier promise. */
export function unstack(operators: readonly Wrapper[]): Unstacked {
  const proposals = new Subject<Candidate>();
  const first = stackOf(proposals.asObservable(), []);
  let plain = first;
  let stack = first;
  for (const operator of operators) {
    const next = stack.pipe(operator);
    if (typeof next?.subscribe !== "function") {
      throw new InputError("a wrapper must be called to make it, as in wrappers: [ramp()]");
    }
    if (isStack(next)) stack = next;
    else if (stack.stages.length > 0) throw plainOperatorFollows();
    else stack = plain = stackOf(next, []);
  }
  demandVetoesLast(stack);
  return {
    preprocess: plain === first && !proposals.observed
      ? (candidate) => candidate
      : oneForOne(proposals, plain),
    definitions: stack.stages.map(({ definition }) => definition),
  };
}

function demandVetoesLast({ stages }: Stack): void {
  stages.forEach(({ definition }, index) => {
    if (index === 0 || definition.vetoOnly) return;
    throw new InputError(
      `${definition.name} cannot follow ${stages[index - 1].definition.name}: it makes ` +
        `new policies, which the earlier wrapper has not checked. Only a wrapper that passes or ` +
        `vetoes may follow another, so put ${definition.name} first, and keep one of its kind`,
    );
  });
}

/** A stream as a function. RxJS would report its error on a timer, so it is kept and thrown here. */
function oneForOne(input: Subject<Candidate>, output: Stream<Candidate>): Unstacked["preprocess"] {
  const passed: Candidate[] = [];
  const errors: unknown[] = [];
  output.subscribe({ next: (one) => passed.push(one), error: (error) => errors.push(error) });
  return (candidate) => {
    input.next(candidate);
    if (errors.length > 0) throw errors[0];
    if (passed.length === 1 && passed[0].episode === candidate.episode) return passed.pop()!;
    throw new Error(
      `${passed.length} candidates left the wrappers in episode ${candidate.episode}; ` +
        `an operator must pass on exactly one for each that it gets, at once`,
    );
  };
}
