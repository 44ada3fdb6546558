import { format, parse } from "node:path";
import process from "node:process";
import { demand } from "../../streams/model/errors.ts";
import { tokensFor } from "../serve/http/access.ts";
import { createApp } from "../serve/http/app.ts";
import { listen } from "../serve/http/listen.ts";
import { hasImportedModules } from "../define/catalogue/component.ts";
import { loadGuardFile } from "../define/experiment/file.ts";
import { guardOn, type ServedGuard } from "../serve/guard.ts";
import { NewsWatcher } from "../serve/news/news_watcher.ts";
import { Webhook, webhookAddress } from "../serve/news/webhook.ts";
import { messageOf, storeAt } from "../serve/stores/open.ts";
import { exit } from "./terminal/interrupt.ts";
import { say, tell } from "./terminal/terminal.ts";

export interface ServeFlags {
  readonly store?: string;
  readonly port: number;
  readonly host: string;
  readonly advertise?: string;
  readonly webhook?: string;
}

const STOP_MS = 25_000;

/** Guards a file's experiments until it is told to stop. Standard output gets the URL alone. */
export async function serve(file: string, flags: ServeFlags): Promise<void> {
  const { port, host, advertise } = flags;
  const isPort = Number.isInteger(port) && port >= 0 && port <= 65535;
  demand(isPort, "--port", port, "a whole number from 0 to 65535");
  const place = storeFor(file, flags.store);
  const isAddress = advertise === undefined || /^https?:\/\/[^/@]+\/?$/.test(advertise);
  demand(isAddress, "--advertise", advertise, "an address such as http://10.0.0.5:8080");
  demand(host !== "", "--host", "empty", "an address");
  const tokens = tokensFor(host, Deno.env.get);
  const address = webhookAddress(flags.webhook, Deno.env.get("BELAY_WEBHOOK"));
  const webhook = address && new Webhook(address, tell);

  // A SIGHUP that nothing listens for would end a server that is still starting.
  const started = Promise.withResolvers<ServedGuard>();
  reloadOnHangUp(started.promise, file);
  process.on("uncaughtException", outliveModules).on("unhandledRejection", outliveModules);
  const guard = await guardOn(loadGuardFile(file), await storeAt(place), {
    notify: tell,
    isServer: true,
  });
  try {
    const lastLook = webhook && new NewsWatcher(guard.roster, (news) => webhook.send(news))
      .watch((error) => tell(`error: the webhook may miss news: ${messageOf(error)}`));
    const server = await listen(createApp(guard, tokens, tell), host, port);
    const stopped = stopSignal();
    started.resolve(guard);
    await guard.join(advertise?.replace(/\/$/, "") ?? server.url);
    if (tokens.service && !tokens.admin) {
      tell("BELAY_ADMIN_TOKEN is not set, so any program on this machine can pause and finish.");
    }
    say(server.url);
    await stopped;
    await server.drain();
    await lastLook?.();
  } finally {
    await guard.close();
    webhook?.close();
  }
}

/** By default it is beside the file, so that starting from another folder finds the same history. */
export function storeFor(file: string, given: string | undefined): string {
  // An unset variable in a script must not start a new history, or one that is kept nowhere.
  demand(given !== "", "--store", "empty", "a path, a postgres:// URL or memory");
  return given ?? format({ ...parse(file), base: "", ext: ".sqlite" });
}

function reloadOnHangUp(started: Promise<ServedGuard>, file: string): void {
  if (process.platform === "win32") return;
  process.on("SIGHUP", () => {
    started.then((guard) => guard.reload(loadGuardFile(file))).then(
      (differences) => tell(`the guard has read ${file} again: ${differences}`),
      (error) => tell(`error: ${file} was refused, and nothing has changed: ${messageOf(error)}`),
    );
  });
}

let lastUncaught = "";

/**
 * A module's timer or promise may fail with nobody to catch it, which would end every experiment.
 * Without modules, such an error is Belay's own, and a restart is safer.
 */
function outliveModules(error: unknown): void {
  const cause = Object(error).stack ?? messageOf(error);
  if (hasImportedModules()) {
    // It may come at every decision, so the same message from the same line is not repeated.
    const origin = String(cause).split("\n", 2).join();
    if (origin === lastUncaught) return;
    lastUncaught = origin;
    return tell(`error: nothing caught this, and the guard goes on: ${cause}`);
  }
  tell(cause);
  exit(1);
}

/** Launchers pass a signal on, so it may come twice: a repeat must not cut the drain short. */
async function stopSignal(): Promise<void> {
  await new Promise((resolve) => process.on("SIGINT", resolve).on("SIGTERM", resolve));
  setTimeout(() => {
    tell("error: the store did not close in time. Every answer that was given is kept.");
    exit(1);
  }, STOP_MS).unref();
}
