import { exportLog } from "../../serve/export.ts";
import { counted, number } from "../../support/text/numbers.ts";
import { quote } from "../../support/text/words.ts";
import { nextStep } from "./log_output.ts";
import { say } from "../terminal/terminal.ts";
import { prose } from "../terminal/layout.ts";

/** Writes a live experiment's history as a log. */
export async function exportCommand(
  store: string,
  experiment: string,
  { out }: { readonly out: string },
): Promise<void> {
  const { decisions, settled } = await exportLog(store, experiment, out);
  say(
    prose(
      `Wrote ${counted(decisions, "decision")} of ${quote(experiment)}, ${number(settled)} of ` +
        `them settled. To read the log:`,
    ) + `\n${nextStep({}, "replay", out)}`,
  );
}
