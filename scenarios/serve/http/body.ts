// Bodies, in and out.
import { Buffer } from "node:buffer";
import type { IncomingMessage, OutgoingHttpHeaders } from "node:http";
import type { Page } from "../page/page.ts";
import { Refusal } from "./refusal.ts";

export const BODY_BYTES = 2 ** 20;

/** Bytes that are not UTF-8 would all read as one character, and so merge different units. */
const UTF8 = new TextDecoder("utf-8", { fatal: true });

export const HEADERS = {
  "content-type": "application/json",
  "cache-control": "no-store",
  "x-content-type-options": "nosniff",
} as const;

/** A response, whole. */
export interface Answer {
  readonly status: number;
  readonly headers: OutgoingHttpHeaders;
  readonly text: string;
}

export function json(body: unknown, status = 200, headers?: Record<string, string>): Answer {
  return {
    status,
    headers: headers ? { ...HEADERS, ...headers } : HEADERS,
    text: JSON.stringify(body),
  };
}

export function html({ text, policy }: Page): Answer {
  const own = { "content-type": "text/html; charset=utf-8", "content-security-policy": policy };
  return { status: 200, headers: { ...HEADERS, ...own }, text };
}

/** A body's JSON, whatever type its request declares, or undefined if it is empty. */
export function jsonIn(bytes: Uint8Array): unknown {
  try {
    return bytes.length === 0 ? undefined : JSON.parse(UTF8.decode(bytes));
  } catch (error) {
    throw notJson(error);
  }
}

export function bodyOf(request: IncomingMessage): Promise<Uint8Array> {
  return new Promise((resolve, reject) => {
    if (Number(request.headers["content-length"]) > BODY_BYTES) return reject(tooLarge());
    const chunks: Uint8Array[] = [];
    let length = 0;
    request.on("data", (chunk: Uint8Array) => {
      if ((length += chunk.length) > BODY_BYTES) reject(tooLarge());
      else chunks.push(chunk);
    }).on("end", () => resolve(chunks.length === 1 ? chunks[0] : Buffer.concat(chunks)))
      .on("error", (error) => reject(notJson(error)));
  });
}

function notJson(error: unknown): Refusal {
  return new Refusal("not-json", `the body is not JSON: ${(error as Error).message}`);
}

function tooLarge(): Refusal {
  return new Refusal("too-large", `the body is past the limit of ${BODY_BYTES} bytes`);
}
