import process from "node:process";
import { Command, CommanderError, Option } from "commander";
import manifest from "../../deno.json" with { type: "json" };
import { InputError } from "../../streams/model/errors.ts";
import { addEvaluateCommand } from "./evaluate_command.ts";
import { collect, JSON_OUTPUT, number, SET } from "./flags.ts";
import { exit, guardExit } from "./terminal/interrupt.ts";
import { addLiveCommands } from "./live_commands.ts";
import { addLogCommands } from "./log_commands.ts";
import { addPlanCommand } from "./plan_command.ts";
import { tell } from "./terminal/terminal.ts";

const JOBS = ["--jobs <n>", "runs at a time (default: one for each core)", number] as const;

/** Each command's module is loaded only when it runs, so that `--help` answers at once. */
function program(): Command {
  const belay = new Command("belay")
    .description("Conservative exploration: simulate what exploring costs, and whether it is safe.")
    .version(manifest.version)
    .configureOutput({ outputError: (text) => complain(text.trimEnd()) })
    .hook("preAction", (_, command) => dropPermissions(command))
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
    .option(...JOBS)
    .option("--queue <url>", "put the runs on a Redis queue, for workers to take")
    .option("--fail-on <monitor>", "exit with 1 if this monitor finds a violation", collect)
    .option("--details", "print every table and note")
    .option(...JSON_OUTPUT)
    .action(async (name, options) =>
      (await import("./sweeps/scenario.ts")).scenario(name, options)
    );

  addPlanCommand(belay);
  addEvaluateCommand(belay);
  addLogCommands(belay);
  addLiveCommands(belay);

  belay.command("report")
    .description("make the report again, from a folder of runs or from one log")
    .argument("<dir|log>")
    .option("--out <dir>", "the folder to write it to")
    .option("--x-scale <scale>", "linear or log, for episodes and swept numbers")
    .option("--y-scale <scale>", "linear or log, for regret, slack, lift and totals by setting")
    .option("--no-titles", "save the charts without titles")
    .option("--patterns", "tell agents apart by dashes and shapes, as well as by colour")
    .option("--sources", "save each chart's data as CSV, and its Vega-Lite specification")
    .action(async (path, options) => (await import("./logs/report.ts")).report(path, options));

  belay.command("remake")
    .description("make the log of a run that kept none, from its seed")
    .argument("<dir>", "a folder that scenario wrote")
    .argument("<run>", "the run's name, such as lcbce-1")
    .option("--data <dir>", "where the data files have moved")
    .option("--allow-modules", "run the code that the folder names")
    .action(async (dir, run, options) =>
      (await import("./sweeps/remake.ts")).remake(dir, run, options)
    );

  belay.command("worker")
    .description("take runs from a Redis queue, until Ctrl-C")
    .requiredOption("--queue <url>", "the server, as in redis://host:6379")
    .option(...JOBS)
    .option("--allow-modules", "run the code that comes with a run")
    .action(async (options) => (await import("./sweeps/worker.ts")).worker(options));

  for (const command of belay.commands.filter(runsCode)) {
    const option = new Option("--allow-commands", "start the programs that learners name");
    // A program can do all that a module can.
    command.addOption(option.implies({ allowModules: true }));
  }
  return belay;
}

function runsCode(command: Command): boolean {
  const { options } = command;
  return command.name() === "scenario" || options.some(({ long }) => long === "--allow-modules");
}

/**
 * Only a queue and a guard get the network, and only `--allow-commands` lets a program start. That
 * holds for a user's module too.
 */
function dropPermissions(command: Command): void {
  const live = ["serve", "check", "wait", "export"].includes(command.name());
  if (!live && !command.opts().queue) Deno.permissions.revokeSync({ name: "net" });
  if (!command.opts().allowCommands) Deno.permissions.revokeSync({ name: "run" });
}

/** A message may quote an argument, and a misplaced URL may hold a password. */
function complain(message: string): void {
  tell(
    message.replace(/\b(password\s*=\s*)('[^']*'|\S+)/gi, "$1…")
      .replace(/(\b(?:rediss?|postgres(?:ql)?)[\w+]*:\/+)(?:(?!: ).)*@/gi, "$1…@"),
  );
}

// `deno task` moves to the project's folder, and paths are relative to where the user stands.
if (Deno.env.get("BELAY_TASK")) Deno.chdir(Deno.env.get("INIT_CWD") ?? ".");

guardExit();
try {
  await program().parseAsync(Deno.args, { from: "user" });
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
  else if (error instanceof InputError) {
    complain(`error: ${error.message}`);
    process.exitCode = 2;
  } else if (error instanceof Deno.errors.NotCapable) {
    // Deno keeps some paths, such as those under /dev, from a program with a task's permissions.
    complain(`error: this command lacks a permission: ${error.message}`);
    process.exitCode = 2;
  } else {
    console.error(error);
    process.exitCode = 1;
  }
}
exit();
