/** The `code` of each error that the server gives, and its status. */
export const STATUSES = {
  "not-json": 400,
  "unsupported": 400,
  "unauthorized": 401,
  "forbidden": 403,
  "unknown-experiment": 404,
  "unknown-unit": 404,
  "unknown-route": 404,
  "wrong-method": 405,
  "conflict": 409,
  "changed": 412,
  "too-large": 413,
  "invalid": 422,
  "internal": 500,
  "unavailable": 503,
} as const;

/** A request that gets an error for an answer. */
export class Refusal extends Error {
  constructor(
    readonly code: keyof typeof STATUSES,
    message: string,
    readonly headers: Readonly<Record<string, string>> = {},
  ) {
    super(message);
  }
}
