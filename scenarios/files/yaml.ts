import { type ErrorCode, isPair, isScalar, LineCounter, parseDocument, visit } from "yaml";
import { InputError } from "../../streams/model/errors.ts";

/** The paths whose values are names, which stay as typed: `007` and `1e3` are not numbers there. */
export const LABEL: RegExp =
  /(^|\.)((arm|name|agent|labels|start|use|group|groupBy)$|(where|columns)\.)/;

/** The paths within a module's options, which are the module's own whatever they are called. */
const OPTIONS: RegExp = /(?<!(^|\.)(where|columns))(^|\.)options(\.|$)/;

/** The key under which options hold `.inf` and `.nan` as text, since logs and queues are JSON. */
export const NOT_FINITE = "$number";

/** The parser's messages that are in its own terms. */
const PLAINER: Partial<Record<ErrorCode, string>> = {
  MULTILINE_IMPLICIT_KEY: 'expected "key: value", with a space after the colon',
  RESOURCE_EXHAUSTION: "this is nested too deeply",
  MULTIPLE_DOCS: 'a second document starts here; keep one, with no "---" inside it',
};

/** Parsed YAML or JSON. */
export interface Parsed {
  readonly data: unknown;
  /** The line of the value at a path; or, if it is not there, of its nearest ancestor. */
  lineOf(path: readonly PropertyKey[]): number;
}

/** Parses YAML or JSON. `at` is the path in a scenario that the text is the value of. */
export function parseYaml(text: string, source: string, at: string = ""): Parsed {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, {
    lineCounter,
    merge: true,
    stringKeys: true,
    prettyErrors: false,
  });
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line;
  const fault = (offset: number, message: string): InputError =>
    new InputError(`${source}:${lineAt(offset)}: ${message}`);
  const [error] = document.errors;
  if (error) throw fault(error.pos[0], PLAINER[error.code] ?? error.message);
  visit(document, {
    Alias(_, node, ancestors): void {
      if (!ancestors.includes(node.resolve(document)!)) return;
      throw fault(
        node.range![0],
        `*${node.source} is inside &${node.source}, so it would hold itself`,
      );
    },
    Scalar(role, node, ancestors): void {
      const keys = ancestors.filter(isPair).map(({ key }) => isScalar(key) ? key.value : "");
      if (role === "key" || typeof node.value === "string") return;
      const path = [at, ...keys].filter((key) => key !== "<<").join(".");
      if (LABEL.test(path) && !OPTIONS.test(path)) node.value = node.source;
      else if (typeof node.value === "number" && !Number.isFinite(node.value)) {
        if (!OPTIONS.test(path)) {
          throw fault(node.range![0], `${node.source} is not a finite number`);
        }
        node.value = { [NOT_FINITE]: String(node.value) };
      }
    },
  });
  let data: unknown;
  try {
    data = document.toJS();
  } catch (error) {
    throw new InputError(`${source}: ${(error as Error).message}`);
  }
  return {
    data,
    lineOf(path: readonly PropertyKey[]): number {
      for (let depth = path.length; depth > 0; depth--) {
        const { range } = Object(document.getIn(path.slice(0, depth), true));
        if (range) return lineAt(range[0]);
      }
      return 1;
    },
  };
}

/** Parses `path=value` arguments. Each value is YAML. */
export function parseSettings(settings: readonly string[]): Record<string, unknown> {
  return Object.fromEntries(settings.map((setting) => {
    const [, path, value] = /^([^=]+)=(.+)$/s.exec(setting) ?? [];
    if (path) return [path, parseYaml(value, `--set ${setting}`, path).data];
    throw new InputError(`--set ${setting}: expected path=value, as in constraint.alpha=0.1`);
  }));
}
