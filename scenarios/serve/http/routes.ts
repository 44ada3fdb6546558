// Every route, once: the server and its OpenAPI document are both made from this table.
import { z } from "zod";
import {
  DECIDE_REQUEST,
  FINISH_REQUEST,
  OBSERVE_REQUEST,
  RESTORE_REQUEST,
} from "../calls/schemas.ts";
import { statusPage, statusSection } from "../page/page.ts";
import { type Answer, html, json } from "./body.ts";
import { deleteExperiment, getDefinition, putDefinition } from "./definitions.ts";
import {
  evaluate,
  EVALUATION,
  EVALUATION_REQUEST,
  evaluationFailure,
  FLAGS_PATH,
} from "./ofrep.ts";
import { named, openApi } from "./openapi.ts";
import { gatheredOverview } from "./relay.ts";
import type { Route } from "./route.ts";
import { VERDICT, verdictAnswer } from "./verdict.ts";

const DEFINITION = named(
  "Definition",
  z.looseObject({ baseline: z.string() }).describe("An experiment, as the guard's file holds it."),
);

export const ROUTES: Readonly<Record<string, Route>> = {
  decide: {
    method: "post",
    path: "/v1/experiments/{name}/decide",
    role: "service",
    summary: "Give a unit its arm. Asking again gives the same one.",
    takes: named("DecideRequest", DECIDE_REQUEST),
    gives: "Decided",
    batches: true,
    answer: ({ guard, name, body }) => guard.decide(name, body).then(json),
  },
  observe: {
    method: "post",
    path: "/v1/experiments/{name}/observe",
    role: "service",
    summary: "Report a unit's total reward so far, or add to it.",
    takes: named("ObserveRequest", OBSERVE_REQUEST),
    gives: "Observed",
    batches: true,
    answer: ({ guard, name, body }) => guard.observe(name, body).then(json),
  },
  evaluate: {
    method: "post",
    path: `${FLAGS_PATH}/{name}`,
    role: "service",
    summary: "Decide, in OpenFeature's remote evaluation protocol.",
    takes: named("EvaluationRequest", EVALUATION_REQUEST),
    gives: named("Evaluation", EVALUATION),
    answer: ({ guard, name, body }) => evaluate(guard, name, body),
    refuse: evaluationFailure,
  },
  verdict: {
    method: "get",
    path: "/v1/experiments/{name}/verdict",
    role: "service",
    summary: "Tell a deployment's gate to pass, fail or wait. Each of them comes with 200.",
    gives: named("GateVerdict", VERDICT),
    answer: ({ guard, name }) => guard.status(name).then(verdictAnswer).then(json),
  },
  list: {
    method: "get",
    path: "/v1/experiments",
    role: "admin",
    summary: "Name the experiments, and tell in a line where each stands.",
    gives: "Experiments",
    async answer({ guard, request }): Promise<Answer> {
      const overview = await gatheredOverview(guard, request);
      return json({ experiments: overview.map(({ experiment }) => experiment), overview });
    },
  },
  define: {
    method: "put",
    path: "/v1/experiments/{name}",
    role: "admin",
    summary:
      "Make an experiment or, without ?only=new, change one. It can name no module, command or file.",
    takes: DEFINITION,
    gives: "ExperimentStatus",
    answer: putDefinition,
  },
  remove: {
    method: "delete",
    path: "/v1/experiments/{name}",
    role: "admin",
    summary: "Delete a finished experiment with its history; or with ?force=true, a failed one.",
    gives: named("Deleted", z.object({ deleted: z.string() })),
    answer: deleteExperiment,
  },
  definition: {
    method: "get",
    path: "/v1/experiments/{name}/definition",
    role: "admin",
    summary: "Give the definition in force, as it was written, with an ETag for PUT's If-Match.",
    gives: DEFINITION,
    answer: getDefinition,
  },
  status: {
    method: "get",
    path: "/v1/experiments/{name}",
    role: "admin",
    summary: "Tell where an experiment stands.",
    gives: "ExperimentStatus",
    answer: ({ guard, name }) => guard.status(name).then(json),
  },
  pause: {
    method: "post",
    path: "/v1/experiments/{name}/pause",
    role: "admin",
    summary: "Give everyone the baseline, units already decided too.",
    gives: "ExperimentStatus",
    answer: ({ guard, name }) => guard.pause(name).then(json),
  },
  resume: {
    method: "post",
    path: "/v1/experiments/{name}/resume",
    role: "admin",
    summary: "End a pause.",
    gives: "ExperimentStatus",
    answer: ({ guard, name }) => guard.resume(name).then(json),
  },
  finish: {
    method: "post",
    path: "/v1/experiments/{name}/finish",
    role: "admin",
    summary: "Give everyone one arm for good, and end the guarantee's record.",
    takes: named("FinishRequest", FINISH_REQUEST),
    gives: "ExperimentStatus",
    answer: ({ guard, name, body }) => guard.finish(name, body).then(json),
  },
  restore: {
    method: "post",
    path: "/v1/experiments/{name}/restore",
    role: "admin",
    summary: "Bring back an arm that was dropped, and start its test of harm afresh.",
    takes: named("RestoreRequest", RESTORE_REQUEST),
    gives: "ExperimentStatus",
    answer: ({ guard, name, body }) => guard.restore(name, body).then(json),
  },
  metrics: {
    method: "get",
    path: "/metrics",
    role: "service",
    summary: "Give the metrics, in Prometheus's text format.",
    answer: ({ metrics }) => metrics.scrape(),
  },
  health: {
    method: "get",
    path: "/healthz",
    summary: "Answer 200 if this server can decide, and 503 if not.",
    gives: named("Health", z.object({ readiness: z.string() })),
    answer({ guard: { readiness } }): Answer {
      if (readiness === "ready") return json({ readiness });
      const error = `the guard is not ready: ${readiness}`;
      return json({ readiness, error, code: "unavailable" }, 503);
    },
  },
  openapi: {
    method: "get",
    path: "/openapi.json",
    role: "admin",
    summary: "Describe these routes.",
    answer: () => json(openApi(ROUTES)),
  },
  page: {
    method: "get",
    path: "/",
    summary: "Give the status page. It holds no data, and asks for the admin token to fetch some.",
    answer: () => html(statusPage()),
  },
  section: {
    method: "get",
    path: "/page/{name}",
    role: "admin",
    summary: "Give an experiment's part of the status page. Its markup may change in any release.",
    answer: ({ guard, name }) => guard.status(name).then(statusSection).then(html),
  },
};
