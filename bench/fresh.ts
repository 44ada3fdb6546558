/** Runs a bench script in a new process, where no earlier work has shaped the compiler or the heap. */
function inFreshProcess<Result>(script: string, ...args: string[]): Result {
  const command = new Deno.Command(Deno.execPath(), {
    args: ["run", "-A", script, ...args],
    stderr: "inherit",
  });
  return JSON.parse(new TextDecoder().decode(command.outputSync().stdout));
}

/**
 * The quickest of several fresh runs with each list of arguments. The lists take turns, so that a
 * slow spell of the machine does not fall on one side of a ratio.
 */
export function quickestOfEach<Result extends { seconds: number }>(
  script: string,
  argumentLists: readonly string[][],
  rounds: number,
): Result[] {
  const quickest: Result[] = [];
  for (let round = 0; round < rounds; round++) {
    argumentLists.forEach((args, i) => {
      const result = inFreshProcess<Result>(script, ...args);
      if (round === 0 || result.seconds < quickest[i].seconds) quickest[i] = result;
    });
  }
  return quickest;
}
