// Reading, changing and deleting an experiment, and the conditions that a request puts on that.
import { hash } from "node:crypto";
import { invalid } from "../calls/requests.ts";
import { type Answer, json } from "./body.ts";
import type { Call } from "./route.ts";

/** Whether the query is this one. Any other is refused, since a slip would drop the condition. */
function asks({ url }: Call["request"], query: string): boolean {
  const [, given = ""] = /\?(.*)/.exec(url!) ?? [];
  if (given !== "" && given !== query) throw invalid("the query", given, `give ${query}, or none`);
  return given === query;
}

function tagOf(definition: unknown): string {
  return hash("sha256", JSON.stringify(definition)).slice(0, 32);
}

export async function getDefinition({ guard, name }: Call): Promise<Answer> {
  const definition = await guard.definition(name);
  return json(definition, 200, { etag: `"${tagOf(definition)}"` });
}

export async function putDefinition({ guard, name, body, request }: Call): Promise<Answer> {
  const [onlyNew, tags] = [asks(request, "only=new"), request.headers["if-match"]];
  let replacing: unknown;
  if (tags !== undefined) {
    const current = await guard.definition(name);
    // A proxy that compresses adds to a tag, before it or after.
    const isMatch = tags === "*" || tags.includes(tagOf(current));
    // With an old tag, only a repeat of the change that is in force passes.
    replacing = isMatch ? current : body;
  }
  return json(await guard.define(name, body, { onlyNew, replacing }));
}

export async function deleteExperiment({ guard, name, request }: Call): Promise<Answer> {
  await guard.remove(name, { force: asks(request, "force=true") });
  return json({ deleted: name });
}
