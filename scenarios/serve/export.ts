import { evolveExperiment, type ExperimentState } from "../../actors/experiment/state.ts";
import { Encoder } from "../../streams/log/encoder.ts";
import { InputError } from "../../streams/model/errors.ts";
import { LogFile } from "../support/files/log_file.ts";
import { readHistory } from "./stores/open.ts";
import { quote } from "../support/text/words.ts";
import { demandNew } from "../support/files/system.ts";

/**
 * Copies an experiment's history from a store into a new log, which appears only once it is whole.
 * The guard may go on writing. The key of the units' hashes is in no event, and so stays behind.
 */
export async function exportLog(
  store: string,
  experiment: string,
  log: string,
): Promise<ExperimentState> {
  demandNew(log);
  const file = new LogFile(log, { draft: true });
  try {
    const encoder = new Encoder(file.buffer);
    let standing: ExperimentState | undefined;
    for await (const events of readHistory(store, experiment)) {
      for (const event of events) {
        standing = evolveExperiment(standing, event);
        encoder.write(event);
      }
      file.spill();
    }
    if (!standing) throw new InputError(`${quote(experiment)} has no history yet; serve it first`);
    demandNew(log);
    file.publish();
    return standing;
  } finally {
    file.close();
  }
}
