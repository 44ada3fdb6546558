import { type Command, Option } from "commander";

function runsCode(command: Command): boolean {
  const { options } = command;
  return command.name() === "scenario" || options.some(({ long }) => long === "--allow-modules");
}

/** Declares `--allow-commands`. Without it nothing can start a program, not even a user's module. */
export function gatePrograms(belay: Command): void {
  for (const command of belay.commands.filter(runsCode)) {
    const option = new Option("--allow-commands", "start the programs that learners name");
    // A program can do all that a module can.
    command.addOption(option.implies({ allowModules: true }));
  }
  belay.hook("preAction", (_, command) => {
    if (!command.opts().allowCommands) Deno.permissions.revokeSync({ name: "run" });
  });
}
