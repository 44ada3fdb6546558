// Calls to the guard. Paths are relative, so that a proxy may serve the page under a prefix.
export const TOKEN = "belay-admin-token";
const TIMEOUT_MS = 8000;

/** A refusal is thrown with its `status`, and its `code` if the guard gave it. */
export async function call(path, method = "GET", body, headers) {
  const token = sessionStorage.getItem(TOKEN);
  const response = await fetch(path, {
    method,
    body: JSON.stringify(body),
    headers: {
      "content-type": "application/json",
      ...headers,
      ...token && { authorization: `Bearer ${token}` },
    },
    cache: "no-store",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  if (response.ok) return response;
  const { error = `status ${response.status}`, code } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(error), { status: response.status, code });
}

/** A proxy may answer 200 with a page of its own, such as one to log in. */
export function demandGuard(isGuards) {
  if (isGuards) return;
  throw Object.assign(new Error("something else answered in its place"), { status: 502 });
}

/** The answer's JSON, which must pass the check. */
async function checked(response, check) {
  const answer = await response.json().catch(() => null);
  demandGuard(answer && check(answer));
  return answer;
}

export async function callFor(check, ...request) {
  return checked(await call(...request), check);
}

export function pathOf(name) {
  return `v1/experiments/${encodeURIComponent(name)}`;
}

export async function definitionOf(name) {
  const response = await call(`${pathOf(name)}/definition`);
  const definition = await checked(response, ({ baseline }) => typeof baseline === "string");
  return { definition, tag: response.headers.get("etag") };
}

/** It takes the place of the definition that has this tag; or with none, makes a new experiment. */
export function define(name, definition, tag) {
  const [query, headers] = tag === undefined ? ["?only=new"] : ["", { "if-match": tag }];
  const isDone = ({ experiment }) => experiment === name;
  return callFor(isDone, pathOf(name) + query, "PUT", definition, headers);
}
