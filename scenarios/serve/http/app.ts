import type { IncomingMessage } from "node:http";
import { unescape } from "node:querystring";
import { GuardError } from "../calls/api.ts";
import type { ServedGuard } from "../guard.ts";
import { Down } from "../supervision/supervisor.ts";
import { gate, type Tokens } from "./access.ts";
import { type Answer, bodyOf, json, jsonIn } from "./body.ts";
import { metricsOf } from "./metrics.ts";
import { evaluationFailure, experimentFor, FLAGS_PATH, NO_BULK } from "./ofrep.ts";
import { Refusal, STATUSES } from "./refusal.ts";
import { relay, WRITERS_OWN } from "./relay.ts";
import type { Route } from "./route.ts";
import { ROUTES } from "./routes.ts";

type Handler = (request: IncomingMessage, name: string) => Promise<Answer>;

/** A path, and what each method does there. */
interface Resource {
  readonly pattern: RegExp;
  readonly byMethod: ReadonlyMap<string | undefined, Handler>;
  readonly otherwise: Handler;
}

/** The guard behind its routes. `report` hears of errors that are no fault of the caller's. */
export function createApp(
  guard: ServedGuard,
  tokens: Tokens,
  report: (text: string) => void,
): (request: IncomingMessage) => Promise<Answer> {
  const metrics = metricsOf(guard);

  function refusalOf(error: unknown, name: string): Refusal {
    if (error instanceof Refusal) return error;
    if (!(error instanceof GuardError)) {
      report(`A request failed: ${error instanceof Error ? error.stack : error}`);
      return new Refusal("internal", "the guard failed; its standard error says how");
    }
    if (error instanceof Down) {
      return new Refusal("unavailable", error.message, { [WRITERS_OWN]: "1" });
    }
    if (error.kind !== "unknown") return new Refusal(error.kind, error.message);
    const code = guard.experiments.includes(name) ? "unknown-unit" : "unknown-experiment";
    return new Refusal(code, error.message);
  }

  function handlerOf(id: string, route: Omit<Route, "method">): Handler {
    const admit = gate(tokens, route.role);
    const isFlag = route.path.startsWith(FLAGS_PATH);
    return async (request, name) => {
      const began = performance.now();
      let answer: Answer;
      try {
        admit(request);
        const bytes = await bodyOf(request);
        const body = jsonIn(bytes);
        if (body === undefined && route.takes) {
          throw new Refusal("not-json", "the body is empty; it must be JSON");
        }
        const shared = guard.shares && route.role && (isFlag ? experimentFor(guard, name) : name);
        const own = (): Answer | Promise<Answer> =>
          route.answer({ guard, metrics, request, name, body: body as never });
        const isAnothers = shared && !guard.held.has(shared);
        answer = await (isAnothers ? relay(guard, shared, request, bytes, own) : own());
      } catch (error) {
        // Under Deno, a long body that is left unread holds up its connection's next request.
        request.resume();
        answer = (route.refuse ?? refuse)(name, refusalOf(error, name));
      }
      metrics.answered(id, answer.status, (performance.now() - began) / 1000);
      return answer;
    };
  }

  const byPath = Map.groupBy(Object.entries(ROUTES), ([, route]) => route.path);
  const resources = Array.from(byPath, ([path, routes]): Resource => {
    const byMethod = new Map(
      routes.map(([id, route]) => [route.method.toUpperCase(), handlerOf(id, route)]),
    );
    const allow = [...byMethod.keys()].join(", ");
    const wrong = new Refusal("wrong-method", `use ${allow}`, { allow });
    const get = byMethod.get("GET");
    if (get) byMethod.set("HEAD", get);
    // HAProxy checks health with OPTIONS unless it is told otherwise.
    if (path === ROUTES.health.path) byMethod.set("OPTIONS", get!);
    const otherwise = handlerOf(routes[0][0], refusing(path, wrong));
    return { pattern: patternOf(path), byMethod, otherwise };
  });
  const bulk = handlerOf("none", { ...refusing(FLAGS_PATH, NO_BULK), refuse: evaluationFailure });
  resources.push({ pattern: patternOf(FLAGS_PATH), byMethod: new Map(), otherwise: bulk });
  const unknown = new Refusal("unknown-route", "no such route; see /openapi.json");
  const nowhere = handlerOf("none", refusing("", unknown));

  return (request) => {
    for (const { pattern, byMethod, otherwise } of resources) {
      const match = pattern.exec(request.url!);
      if (!match) continue;
      const [, name = ""] = match;
      return (byMethod.get(request.method) ?? otherwise)(request, unescape(name));
    }
    return nowhere(request, "");
  };
}

/** Matches a request's target, which may have an origin and a query, and captures the name. */
function patternOf(path: string): RegExp {
  // OpenFeature's providers do not escape a slash in a flag's name.
  const name = path.startsWith(FLAGS_PATH) ? "([^?]+)" : "([^/?]+)";
  const own = path.replace(".", "\\.").replace("{name}", name);
  return new RegExp(`^(?:https?://[^/]+)?${own}(?:$|\\?)`);
}

function refusing(path: string, refusal: Refusal): Omit<Route, "method"> {
  return { path, summary: refusal.message, answer: () => Promise.reject(refusal) };
}

function refuse(_name: string, { code, message, headers }: Refusal): Answer {
  return json({ error: message, code }, STATUSES[code], headers);
}
