import { isPair, isScalar, LineCounter, parseDocument, visit } from "yaml";
import { InputError } from "../../streams/model/errors.ts";

/** The paths whose values are names, which stay as typed: `007` and `1e3` are not numbers there. */
export const LABEL: RegExp = /(^|\.)((arm|name|labels|start|use)$|(where|columns)\.)/;

/** Parsed YAML or JSON. */
export interface Parsed {
  readonly data: unknown;
  /** The line of the value at a path; or, if it is not there, of its nearest ancestor. */
  lineOf(path: readonly PropertyKey[]): number;
}

/** Parses YAML or JSON. `at` is the path in a scenario that the text is the value of. */
export function parseYaml(text: string, source: string, at: string = ""): Parsed {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, stringKeys: true, prettyErrors: false });
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line;
  const [error] = document.errors;
  if (error) throw new InputError(`${source}:${lineAt(error.pos[0])}: ${error.message}`);
  visit(document, {
    Scalar(role, node, ancestors): void {
      const keys = ancestors.filter(isPair).map(({ key }) => isScalar(key) ? key.value : "");
      if (role === "key" || !LABEL.test([at, ...keys].join("."))) return;
      if (typeof node.value !== "string") node.value = node.source;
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
