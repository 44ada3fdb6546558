import type { Command } from "commander";

/** Declares the commands that work on logs. */
export function addLogCommands(_belay: Command): void {}
