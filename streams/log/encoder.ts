import type { Comparison, EpisodeScored, RunEvent } from "../events/events.ts";
import { PolicyEncoder } from "./policy_codec.ts";

/**
 * DuckDB takes a file's columns and their types from its first lines, and refuses any that come
 * later. So the first line names every field of the events after it; and the two whose shape varies
 * hold a string there, which makes them JSON columns.
 */
const PLACEHOLDERS: Readonly<Record<string, string | null>> = {
  ...Object.fromEntries(
    ("episode wrapper bound of lcb choice weight step source states actions rewards done side " +
      "value drawnValue realised monitor halt changes header summary")
      .split(" ").map((field) => [field, null]),
  ),
  policy: "baseline",
  compared: "",
};

/** The same for the fields that format 2 adds. */
const PLACEHOLDERS_2 = {
  ...PLACEHOLDERS,
  settled: null,
  spoiled: null,
  segment: null,
  context: "",
};

export function placeholdersOf(formatVersion: number): Readonly<Record<string, string | null>> {
  return formatVersion === 1 ? PLACEHOLDERS : PLACEHOLDERS_2;
}

/** A real number always has its point, or a reader would round the column to whole numbers. */
function real(value: number): string {
  if (!Number.isFinite(value)) throw new Error(`a log cannot hold ${value}`);
  if (value === 0) return 1 / value < 0 ? "-0.0" : "0.0";
  return Number.isInteger(value) && Math.abs(value) < 1e21 ? `${value}.0` : `${value}`;
}

function list(values: readonly number[], write: (value: number) => string): string {
  let text = "";
  for (let i = 0; i < values.length; i++) text += i > 0 ? `,${write(values[i])}` : write(values[i]);
  return text;
}

function standards({ baselineValue, optimalValue, segment }: EpisodeScored): string {
  if (baselineValue === undefined) return "";
  return `,"baselineValue":${real(baselineValue)},"optimalValue":${real(optimalValue!)}` +
    (segment === undefined ? "" : `,"segment":${segment}`);
}

/** Writes a run's events, in order, as lines of JSON. See docs/log-format.md. */
export class Encoder {
  #policies!: PolicyEncoder;
  readonly #quoted = new Map<string, string>();

  /** The event's line, with its line end. */
  encode(event: RunEvent): string {
    if (event.type === "RunStarted") {
      this.#policies = new PolicyEncoder(event.baseline);
      const placeholders = placeholdersOf(event.formatVersion);
      return `${JSON.stringify({ ...event, floor: undefined, ...placeholders }).slice(0, -1)},` +
        `"floor":${real(event.floor)}}\n`;
    }
    if (event.type === "RunCompleted") return `${JSON.stringify(event)}\n`;
    const head = `{"seq":${event.seq},"type":"${event.type}","episode":${event.episode}`;
    switch (event.type) {
      case "PolicyProposed":
        return `${head},"policy":${this.#policies.encode(event.policy)}${
          event.context ? `,"context":${JSON.stringify(event.context)}` : ""
        }}\n`;
      case "LCBComputed":
        return `${head},"wrapper":${this.#quote(event.wrapper)},` +
          `"bound":${this.#quote(event.bound)},"of":"${event.of}","lcb":${real(event.lcb)}}\n`;
      case "MixtureChosen":
        return `${head},"wrapper":${this.#quote(event.wrapper)},"choice":"${event.choice}",` +
          `"weight":${real(event.weight)},"step":${event.step},` +
          `"compared":{${this.#terms(event.compared)}}}\n`;
      case "PolicyCommitted":
        return `${head},"source":"${event.source}",` +
          `"policy":${this.#policies.encode(event.policy)}}\n`;
      case "EpisodeCompleted":
        return `${head},"states":[${list(event.states, String)}],` +
          `"actions":[${list(event.actions, String)}],"rewards":[${list(event.rewards, real)}],` +
          `"done":${event.done},"side":${event.side && `"${event.side}"`}` +
          (event.spoiled ? ',"spoiled":true}\n' : "}\n");
      case "EpisodeScored": {
        const value = real(event.value);
        const drawn = event.drawnValue === event.value ? value : real(event.drawnValue);
        return `${head},"value":${value},"drawnValue":${drawn},"realised":${real(event.realised)}${
          standards(event)
        }}\n`;
      }
      case "ConstraintViolated":
        return `${head},"monitor":${this.#quote(event.monitor)},"value":${real(event.value)},` +
          `"floor":${real(event.floor)},"halt":${event.halt}}\n`;
      case "EpisodeEnded":
        return event.settled === undefined ? `${head}}\n` : `${head},"settled":${event.settled}}\n`;
      case "RunForked": {
        const { seq: _seq, type: _type, episode: _episode, changes, ...header } = event;
        const fields = JSON.stringify({ changes, guarantee: header.guarantee, header });
        return `${head},${fields.slice(1)}\n`;
      }
    }
  }

  #terms(compared: Comparison): string {
    let text = "";
    for (const term in compared) {
      text += `${text && ","}${this.#quote(term)}:${real(compared[term])}`;
    }
    return text;
  }

  #quote(name: string): string {
    let quoted = this.#quoted.get(name);
    if (quoted === undefined) this.#quoted.set(name, quoted = JSON.stringify(name));
    return quoted;
  }
}
