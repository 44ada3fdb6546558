import { InvalidArgumentError } from "commander";

/** Gathers the values of a flag that may be repeated. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function number(text: string): number {
  if (text.trim() !== "" && Number.isFinite(Number(text))) return Number(text);
  throw new InvalidArgumentError("It must be a number, such as 1000 or 0.1.");
}

export const SET = [
  "--set <path=value>",
  "change a setting, as in constraint.alpha=0.1",
  collect,
] as const;

export const JSON_OUTPUT = ["--json", "print JSON"] as const;
