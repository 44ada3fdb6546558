import { InputError } from "../../../streams/model/errors.ts";

/** The error of a guard whose history is gone. Only a restart can accept what is there instead. */
export function lost(store: string, what: string): InputError {
  return new InputError(
    `the store ${store} ${what} while in use; stop the guard, put the store or a backup in its ` +
      `place, and start it again`,
  );
}

/** One experiment's history cannot be read or written, though its store can. */
export class DamagedHistory extends Error {}
