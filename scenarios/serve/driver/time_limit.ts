import { createContext, Script } from "node:vm";

/** Milliseconds. It is well under the silence that ends a session with PostgreSQL. */
const LONGEST_STEP = 5000;

/** Runs some work that does not await. */
export type Timed = <Result>(work: () => Result) => Result;

/** The work was stopped at a point of no one's choosing, so whatever it changes must be rebuilt. */
export class Overran extends Error {
  constructor() {
    super(`a module ran for ${LONGEST_STEP / 1000} seconds without returning, and was stopped`);
  }
}

export const untimed: Timed = (work) => work();

/** For users' modules, since one that loops would hold the thread of every experiment. */
export function timeLimited(): Timed {
  const [script, scope] = [new Script("work()"), createContext()];
  return (work) => {
    scope.work = work;
    try {
      return script.runInContext(scope, { timeout: LONGEST_STEP });
    } catch (error) {
      throw Object(error).code === "ERR_SCRIPT_EXECUTION_TIMEOUT" ? new Overran() : error;
    }
  };
}
