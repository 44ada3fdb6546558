import type { ExperimentState } from "../../../actors/experiment/state.ts";
import type { LiveEvent } from "../../../streams/events/live.ts";
import { demandContinuity } from "../../define/experiment/changes.ts";
import { specOf } from "../../define/experiment/definition.ts";
import { inExperiment } from "../driver/plan.ts";
import { bringUp, foldHistory, restore } from "../driver/restore.ts";
import { decodeSnapshot } from "../driver/snapshot.ts";
import type { Journal } from "../stores/store.ts";
import type { Planned } from "./definitions.ts";

/** Nobody is kept waiting while more events than this are read. Snapshots are closer together. */
export const QUICK_READ = 200_000;

/** What a definition would do to a stored experiment. */
export interface Preview {
  /** After the changes. */
  readonly standing: ExperimentState;
  readonly changes: readonly LiveEvent[];
}

/**
 * Tries a definition on a history, and writes nothing. It throws an `InputError` if that would be
 * refused. It gives nothing where there is no history, or more than `most` events would have to be
 * read, and then only the first event is compared.
 */
export function preview(
  { plan }: Planned,
  journal: Journal,
  durable: boolean,
  most: number = Infinity,
): Promise<Preview | undefined> {
  return inExperiment(plan.header.experiment, async () => {
    // In memory there is no way back from a start that fails, so the whole of it is tried.
    if (!durable) {
      const { standing, opening } = await restore(plan, journal, durable, {
        now: () => journal.alive,
      });
      return { standing, changes: opening };
    }
    const saved = decodeSnapshot(await journal.snapshot());
    if (journal.length - (saved?.standing.next ?? 0) > most) {
      const { value: [header] } = await journal.read(0).next();
      return void demandContinuity(
        { header },
        specOf(plan.given, header.spec),
        plan.files,
      );
    }
    const standing = await foldHistory(journal, saved?.standing, saved?.armEvidence ?? []);
    return standing && { standing, changes: bringUp(plan, standing, standing.at).changes };
  });
}
