import { InputError } from "../../../streams/model/errors.ts";

/** A folder or a log that another command is writing. */
export class InUse extends InputError {}

/**
 * Keeps other commands from writing a folder or a file, until the function that it gives is called.
 * The system holds the lock, so it lasts while this program is suspended and goes when it is killed.
 * `access` is a permission that the caller needs anyway.
 */
export function claim(path: string, access: "read" | "write" = "read"): () => void {
  // Node has no such lock, and on Windows it would shut out this program's own reads and writes.
  if (typeof Deno === "undefined" || Deno.build.os === "windows") return () => {};
  let file: Deno.FsFile | undefined;
  let held: boolean | undefined;
  try {
    file = Deno.openSync(path, { [access]: true });
    held = file.tryLockSync(true);
  } catch {
    // Some network disks have no locks. A path that cannot be opened is reported where it is used.
  }
  if (held !== false) {
    return () => {
      // Closing alone would leave the lock with any child process that is just being started.
      if (held) file!.unlockSync();
      file?.close();
    };
  }
  file?.close();
  throw new InUse(
    `${path} is in use by another command, which may be suspended; let that one finish, or stop it`,
  );
}

/** Does work with a folder or a file claimed. */
export async function claimed<Result>(path: string, work: () => Promise<Result>): Promise<Result> {
  const release = claim(path);
  try {
    return await work();
  } finally {
    release();
  }
}
