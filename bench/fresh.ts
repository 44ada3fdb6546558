/** Runs a bench script in a new process, where no earlier work has shaped the compiler or the heap. */
export function inFreshProcess<Result>(script: string, ...args: string[]): Result {
  const command = new Deno.Command(Deno.execPath(), {
    args: ["run", "-A", script, ...args],
    stderr: "inherit",
  });
  return JSON.parse(new TextDecoder().decode(command.outputSync().stdout));
}
