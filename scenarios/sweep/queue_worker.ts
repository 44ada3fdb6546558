import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import type { Job, Worker } from "bullmq";
import type { Redis } from "ioredis";
import type { FileInfo } from "../../streams/events/header.ts";
import { InputError } from "../../streams/model/errors.ts";
import {
  isEarlierRelease,
  scenarioWithEarlierDefaults,
} from "../define/catalogue/earlier_defaults.ts";
import { check } from "../define/spec/check.ts";
import { pathsOf } from "../define/spec/paths.ts";
import { isFinished } from "../inspect/results/result.ts";
import { entryOf } from "../support/collections.ts";
import { sha256Of } from "../support/files/files.ts";
import { flagsToTrust } from "../support/files/trust.ts";
import { jobCount, PATIENCE_MS, Pool } from "./pool.ts";
import {
  connect,
  droppedKey,
  fileKey,
  loadBullMq,
  QUEUE_NAME,
  type QueuedRun,
  queuedRun,
  RESULT_SECONDS,
  serverOf,
  TIDY_MS,
  within,
} from "./redis.ts";
import { runText } from "./sweep.ts";
import type { Outcome } from "./task.ts";
import manifest from "../../deno.json" with { type: "json" };

/** A run goes back on the queue when its worker has been silent for this long. */
const LOCK_MS = 8000;
/** A run that has outlived this many workers is probably what ends them. */
const MAX_LOST_WORKERS = 3;
const PROGRESS_EVERY_MS = 1000;

export interface WorkOptions {
  readonly jobs?: number;
  /** Whether to run the code that comes with a run. */
  readonly allowModules?: boolean;
  /** Ends the work. The runs under way go back on the queue. */
  readonly signal: AbortSignal;
  readonly tell: (text: string) => void;
}

/** Checks what came from the queue as a scenario file is checked, and refuses users' code. */
export function admit(data: unknown, allowModules: boolean): QueuedRun {
  const { belay } = Object(data);
  if (belay !== manifest.version && !isEarlierRelease(belay)) {
    throw new InputError(
      `the run is from Belay ${belay}, and this is ${manifest.version}; use one version everywhere`,
    );
  }
  const queued = check(queuedRun, data, () => "the queued run");
  const run = { ...queued, scenario: scenarioWithEarlierDefaults(queued.scenario, belay) };
  // By the scenario, not by what the job says of its files.
  const named = pathsOf(run.scenario);
  const module = named.find(({ role }) => role === "module");
  if (!module || allowModules) return run;
  throw new InputError(
    `the run needs the module ${module.path}; start the worker with ${flagsToTrust(named)} if ` +
      `you trust everyone who can write to the queue`,
  );
}

/** Takes runs from a queue until the signal ends it. */
export async function work(url: string, options: WorkOptions): Promise<void> {
  const { allowModules = false, signal, tell } = options;
  const server = serverOf(url);
  // Even one job gets a thread, so that however long an episode takes, locks are renewed.
  const pool = new Pool(jobCount(options.jobs), PATIENCE_MS);
  const connection = await connect(server, true);
  const { Worker: Consumer, WaitingError } = await loadBullMq();
  let dir: string | undefined;
  const fetched = new Map<string, Promise<string>>();
  const placeOf = (file: FileInfo): Promise<string> => {
    const into = dir ??= mkdtempSync(join(tmpdir(), "belay-worker-"));
    const key = file.sha256 + file.path;
    const place = entryOf(fetched, key, () => fetchFile(connection, file, into));
    place.catch(() => fetched.delete(key));
    return place;
  };
  let playing = 0;

  const perform = async (job: Job, token?: string): Promise<Outcome> => {
    const { scenario, settings, files, belay } = admit(job.data, allowModules);
    const source = Object.fromEntries(
      await Promise.all(files.map(async (file) => [file.path, await placeOf(file)])),
    );
    const spec = { scenario, settings, plannedBy: belay };
    tell(`started ${runText(spec)}`);
    const dropped = new AbortController();
    let episodes = 0;
    const report = async (): Promise<void> => {
      const [kept, unwanted] = await Promise.all(
        [consumer.toKey(job.id!), droppedKey(job.id!)].map((key) => connection.exists(key)),
      );
      if (kept && !unwanted) await job.updateProgress(episodes);
      else dropped.abort();
    };
    const reports = setInterval(() => report().catch(() => {}), PROGRESS_EVERY_MS);
    playing++;
    const outcome = await pool.play({ spec, source, files, log: null }, {
      signal: AbortSignal.any([signal, dropped.signal]),
      onProgress: (played) => episodes = played,
    }).finally(() => (playing--, clearInterval(reports)));
    if (!outcome || !isFinished(outcome)) {
      if (dropped.signal.aborted) throw new Error(`no sweep waits for ${runText(spec)} any more`);
      await job.moveToWait(token);
      throw new WaitingError();
    }
    tell(`finished ${runText(spec)}`);
    return outcome;
  };

  const consumer: Worker = new Consumer(QUEUE_NAME, perform, {
    connection,
    concurrency: pool.capacity,
    lockDuration: LOCK_MS,
    stalledInterval: LOCK_MS / 4,
    maxStalledCount: MAX_LOST_WORKERS,
  });
  // A server may close an idle connection, so the first attempt to make it again is no news.
  let attempts = 0;
  connection.on("reconnecting", () => {
    if (++attempts !== 2) return;
    tell(`warning: lost the queue at ${server.name}; trying again every second`);
  }).on("ready", () => {
    if (attempts >= 2) tell("the queue is back");
    attempts = 0;
  });
  // BullMQ clears out old results only when another job ends, which may be never.
  const expire = (job: Job | undefined): void =>
    void (job && connection.expire(consumer.toKey(job.id!), RESULT_SECONDS).catch(() => {}));
  consumer.on("error", ({ message }) => attempts === 0 && tell(`warning: ${message}`));
  consumer.on("completed", expire).on("failed", (job, { message }) => {
    expire(job);
    tell(`a run failed: ${message}`);
  });
  tell(`taking runs from ${server.name}, ${pool.capacity} at a time; Ctrl-C stops`);
  try {
    if (!signal.aborted) await new Promise((end) => signal.addEventListener("abort", end));
    // Runs that cannot be given back in time go back as a dead worker's do.
    await within(TIDY_MS + (playing > 0 ? PATIENCE_MS : 0), consumer.close());
  } finally {
    pool.close();
    connection.disconnect();
    if (dir) rmSync(dir, { recursive: true, force: true });
  }
}

/** Puts the queue's copy of a file in a new folder under `dir`, and gives its place. */
async function fetchFile(redis: Redis, { path, sha256 }: FileInfo, dir: string): Promise<string> {
  // The name's ending tells a reader what the file is. Nothing else of the path is used.
  const name = basename(path).slice(-100).replace(/^\.|[^\w.-]/g, "_") || "_";
  const bytes = await redis.getBuffer(fileKey(sha256));
  if (!bytes || sha256Of(bytes) !== sha256) {
    await redis.del(fileKey(sha256));
    throw new InputError(`the queue's copy of ${name} is missing or damaged; resume the sweep`);
  }
  const place = join(mkdtempSync(join(dir, "file-")), name);
  writeFileSync(place, bytes);
  return place;
}
