import {
  type ErrorCode,
  isAlias,
  isCollection,
  isNode,
  isPair,
  isScalar,
  LineCounter,
  type Node,
  parseDocument,
  visit,
} from "yaml";
import { InputError } from "../../../streams/model/errors.ts";
import { plain } from "../text/words.ts";

/** The paths whose values are names, which stay as typed: `007` and `1e3` are not numbers there. */
export const LABEL: RegExp =
  /(^|\.)((arm|name|agent|labels|start|use|group|groupBy|accept|within|ignore)$|(where|columns)\.)/;

/** The paths within a module's options, which are the module's own whatever they are called. */
const OPTIONS: RegExp = /(?<!(^|\.)(where|columns))(^|\.)options(\.|$)/;

/** A guard's whole file is read as options, of which only these are a module's. */
const GUARD_OPTIONS: RegExp = /\.(learner|wrappers)\.options(\.|$)/;

/** The key under which options hold `.inf` and `.nan` as text, since logs and queues are JSON. */
export const NOT_FINITE = "$number";

/** The parser's messages that are in its own terms. */
const PLAINER: Partial<Record<ErrorCode, string>> = {
  MULTILINE_IMPLICIT_KEY: 'expected "key: value", with a space after the colon',
  RESOURCE_EXHAUSTION: "this is nested too deeply",
  MULTIPLE_DOCS: 'a second document starts here; keep one, with no "---" inside it',
};

/** The most that aliases may expand a text to, in characters, with each value counted as 8 more. */
const MAX_EXPANDED = 2 ** 24;
const VALUE_SIZE = 8;

type Fault = (offset: number, message: string) => InputError;

/**
 * Puts each anchor's node in the place of its aliases. The parser's own way allows 100 uses of an
 * anchor however small it is, and searches the document for each.
 */
function expandAliases(root: unknown, fault: Fault): void {
  const anchors = new Map<string, Node>();
  const sizes = new Map<Node, number>();
  let total = 0;
  function expanded(node: unknown): unknown {
    if (isPair(node)) [node.key, node.value] = [expanded(node.key), expanded(node.value)];
    if (!isNode(node)) return node;
    if (isAlias(node)) {
      const [name, offset, anchor] = [node.source, node.range![0], anchors.get(node.source)];
      if (!anchor) throw fault(offset, `*${name} has no &${name} above it; add one, or use quotes`);
      const size = sizes.get(anchor);
      if (!size) throw fault(offset, `*${name} is inside &${name}, so it would hold itself`);
      if ((total += size) <= MAX_EXPANDED) return anchor;
      throw fault(offset, `with each alias written out, this is over the limit of 16 MB`);
    }
    const before = total;
    if (node.anchor) anchors.set(node.anchor, node);
    total += VALUE_SIZE + (isScalar(node) ? node.source?.length ?? 0 : 0);
    if (isCollection(node)) node.items = node.items.map(expanded);
    if (node.anchor) sizes.set(node, total - before);
    return node;
  }
  expanded(root);
}

/** Whether a whole number, as typed, would be written back with other digits. */
function losesDigits(typed: string, value: number): boolean {
  const [, digits] = /^[-+]?(\d+|0x[\da-f]+|0o[0-7]+)(\.0*)?$/i.exec(typed) ?? [];
  if (!digits || Number.isSafeInteger(value)) return false;
  return String(BigInt(digits)) !== Math.abs(value).toLocaleString("en", { useGrouping: false });
}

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
  const fault: Fault = (offset, message) =>
    new InputError(`${source}:${lineAt(offset)}: ${message}`);
  if (text.includes("\0")) throw fault(0, "this is not UTF-8 text; save the file as UTF-8");
  const [error] = document.errors;
  if (error) throw fault(error.pos[0], PLAINER[error.code] ?? error.message);
  const { contents } = document;
  if (!contents || (isScalar(contents) && contents.value === null && !contents.source)) {
    throw new InputError(`${source} is empty, or holds only comments; write its settings in it`);
  }
  visit(document, {
    Scalar(role, node, ancestors): void {
      const { value, source: typed = "" } = node;
      // Decoding puts this in the place of other bytes. In a comment it does no harm.
      if (text.slice(node.range![0], node.range![1]).includes("\uFFFD")) {
        throw fault(node.range![0], `${plain(typed)} is not UTF-8 text; save the file as UTF-8`);
      }
      if (role === "key" || typeof value === "string") return;
      const keys = ancestors.filter(isPair).map(({ key }) => isScalar(key) ? key.value : "")
        .filter((key) => key !== "<<");
      const path = [at, ...keys].join(".");
      if (LABEL.test(path) && !OPTIONS.test(path)) return void (node.value = typed);
      if (typeof value !== "number") return;
      const refusal = (why: string): InputError =>
        fault(
          node.range![0],
          `${keys.length > 0 ? `${keys.join(".")}: ` : ""}${plain(typed)} ${why}`,
        );
      if (losesDigits(typed, value)) {
        throw refusal("has more digits than a number can hold; put it in quotes if it is an id");
      }
      if (Number.isFinite(value)) return;
      const isModules = (at === "options" ? GUARD_OPTIONS : OPTIONS).test(path);
      if (!isModules) throw refusal("is not a finite number");
      node.value = { [NOT_FINITE]: String(value) };
    },
  });
  expandAliases(contents, fault);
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
