import process from "node:process";
import { Command, CommanderError } from "commander";
import manifest from "../../deno.json" with { type: "json" };
import { collect, JSON_OUTPUT, number, SET } from "./flags.ts";
import { addLogCommands } from "./log_commands.ts";

/** Each command's module is loaded only when it runs, so that `--help` answers at once. */
function program(): Command {
  const belay = new Command("belay")
    .description("Conservative exploration: simulate what exploring costs, and whether it is safe.")
    .version(manifest.version)
    .exitOverride();

  belay.command("scenario")
    .description("run a built-in scenario or a file; with no name, list the built-in ones")
    .argument("[name|file]")
    .option("--episodes <n>", "episodes in each run", number)
    .option("--seed <s>", "the first seed", number)
    .option("--seeds <n>", "how many seeds to run", number)
    .option(...SET)
    .option("--out <dir>", "a new folder for the output (default: one under runs/)")
    .option("--no-log", "write no logs")
    .option("--no-report", "write no report")
    .option("--jobs <n>", "runs at a time (default: one for each core)", number)
    .option("--queue <url>", "put the runs on a Redis queue, for workers to take")
    .option("--fail-on <monitor>", "exit with 1 if this monitor finds a violation", collect)
    .option(...JSON_OUTPUT)
    .action(async (name, options) => (await import("./scenario.ts")).scenario(name, options));

  addLogCommands(belay);

  return belay;
}

// `deno task` moves to the project's folder, and paths are relative to where the user stands.
if (Deno.env.get("BELAY_TASK")) Deno.chdir(Deno.env.get("INIT_CWD") ?? ".");

try {
  await program().parseAsync(Deno.args, { from: "user" });
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
  else if (error instanceof Error && error.name === "InputError") {
    console.error(`error: ${error.message}`);
    process.exitCode = 2;
  } else throw error;
}
