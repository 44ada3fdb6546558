import { type Command, Option } from "commander";

/** The commands that play episodes, and so may have a learner to start. */
const PLAYING = ["scenario", "resume", "verify", "fork", "remake", "worker"];

/** Gives those commands `--allow-commands`. Without it nothing can start a program, nor can a module. */
export function gatePrograms(belay: Command): void {
  for (const command of belay.commands.filter((command) => PLAYING.includes(command.name()))) {
    const option = new Option("--allow-commands", "start the programs that learners name");
    // A program can do all that a module can.
    command.addOption(option.implies({ allowModules: true }));
  }
  belay.hook("preAction", (_, command) => {
    if (!command.opts().allowCommands) Deno.permissions.revokeSync({ name: "run" });
  });
}
