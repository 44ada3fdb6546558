// Posts news to an address. The address is often a secret, and the errors of `fetch` quote it, so
// neither is ever printed.
import { InputError } from "../../../streams/model/errors.ts";
import { isLocal, sendDirectly } from "../client/send.ts";
import type { News } from "./news.ts";

const ANSWER_MS = 10_000;

/** The flag's address, or else the environment's, if there is one. */
export function webhookAddress(flag?: string, variable?: string): URL | undefined {
  const given = flag ?? (variable?.trim() || undefined);
  if (given === undefined) return undefined;
  const url = URL.parse(given.trim());
  if (url && /^https?:$/.test(url.protocol)) return url;
  const source = flag === undefined ? "BELAY_WEBHOOK" : "--webhook";
  throw new InputError(`${source} must be an address that starts with https:// or http://`);
}

/** Slack reads <…> as a link or a mention, and its likes read @all and [a](link). */
function escaped(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;")
    .replace(/@|\](?=\()/g, "$&\u200b");
}

export class Webhook {
  readonly #url: URL;
  readonly #closed = new AbortController();
  #isFailing = false;

  constructor(url: URL, readonly report: (text: string) => void) {
    this.#url = url;
  }

  /** False if the news is to be tried again. */
  async send(news: News): Promise<boolean> {
    const status = await this.#post(news);
    const failure = `the webhook ${status === null ? "gave no answer" : `answered ${status}`}`;
    const mayPass = status === null || status >= 500 || status === 408 || status === 429;
    if (mayPass && !this.#isFailing) this.report(`${failure}, and will be tried again`);
    if (!mayPass && status >= 300) this.report(`${failure}, and was not told: ${news.text}`);
    this.#isFailing = mayPass;
    return !mayPass;
  }

  /** The answer's status, or null if none came. */
  async #post(news: News): Promise<number | null> {
    const sending = {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ ...news, text: `Belay: ${escaped(news.text)}` }),
      signal: AbortSignal.any([this.#closed.signal, AbortSignal.timeout(ANSWER_MS)]),
    } as const;
    try {
      if (isLocal(this.#url)) return (await sendDirectly(this.#url, sending))[0];
      const answer = await fetch(this.#url, { ...sending, redirect: "manual" });
      answer.body?.cancel().catch(() => {});
      return answer.status;
    } catch {
      return null;
    }
  }

  /** Cuts short a post that is on its way. */
  close(): void {
    this.#closed.abort();
  }
}
