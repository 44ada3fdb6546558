import { pathToFileURL } from "node:url";
import { z } from "zod";
import { InputError } from "../../../streams/model/errors.ts";
import { entryOf } from "../../support/collections.ts";
import type { Context } from "../../support/files/context.ts";
import { NOT_FINITE } from "../../support/files/yaml.ts";
import { suggest } from "../../support/text/words.ts";

/** A component as a scenario gives it, once checked. */
export interface Spec {
  readonly kind: string;
  readonly [option: string]: unknown;
}

/** One kind of component: its options, and how to make it from them. */
export interface Entry<Given extends Context, Product> {
  readonly shape: z.ZodRawShape;
  create(options: Readonly<Record<string, unknown>>, context: Given): Product | Promise<Product>;
}

/** The kinds of one sort of component, by name. */
export type Kinds<Given extends Context, Product> = Readonly<Record<string, Entry<Given, Product>>>;

export function entry<Shape extends z.ZodRawShape, Given extends Context, Product>(
  shape: Shape,
  create: (options: z.output<z.ZodObject<Shape>>, context: Given) => Product | Promise<Product>,
): Entry<Given, Product> {
  return { shape, create: create as Entry<Given, Product>["create"] };
}

/** An object in which an unknown key is an error that suggests the nearest known one. */
export function strict<Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === "unrecognized_keys"
        ? `unknown key "${issue.keys[0]}"; ${suggest(issue.keys[0], Object.keys(shape))}`
        : undefined,
  });
}

/** Tells a module's path from a component's name. */
export const MODULE_PATH: RegExp = /\.m?[jt]s$/;

/** The kinds that need no `kind`, since they have an option of that name. */
const IMPLIED_KINDS = ["module", "command"];

/** A name, or a module's path, stands for the component with all its defaults. */
export function expandComponent(given: unknown): unknown {
  if (typeof given === "string") {
    return MODULE_PATH.test(given) ? { kind: "module", module: given } : { kind: given };
  }
  if (typeof given !== "object" || given === null) return given;
  const kind = IMPLIED_KINDS.find((key) => key in given);
  return kind ? { kind, ...given } : given;
}

/** The schema of a component: a name, or `{ kind, …options }`. `common` options serve every kind. */
export function componentSchema(
  sort: string,
  kinds: Readonly<Record<string, { readonly shape: z.ZodRawShape }>>,
  common: z.ZodRawShape = {},
): z.ZodType<Spec> {
  const names = Object.keys(kinds);
  const [first, ...rest] = names.map((kind) =>
    strict({ kind: z.literal(kind), ...common, ...kinds[kind].shape })
  );
  const union = z.discriminatedUnion("kind", [first, ...rest], {
    error: ({ input }) => {
      const kind = (input as Partial<Spec> | undefined)?.kind;
      return typeof kind === "string"
        ? `unknown ${sort} "${kind}"; ${suggest(kind, names)}`
        : `expected the kind of ${sort}, as a name or as { kind: name }; the choices are ${
          names.join(", ")
        }`;
    },
  });
  return z.preprocess(expandComponent, union);
}

/** Makes a checked component. */
export async function create<Given extends Context, Product>(
  kinds: Kinds<Given, Product>,
  { kind, ...options }: Spec,
  context: Given,
): Promise<Product> {
  return await kinds[kind].create(options, context);
}

/** A path to a file, relative to the scenario. Its key must be one of `PATH_KEYS` in paths.ts. */
export const filePath: z.ZodString = z.string().min(1);

/** The options that name a user's module, and what to pass to the function that it exports. */
export const MODULE: { module: z.ZodString; options: z.ZodOptional<z.ZodRecord> } = {
  module: filePath,
  options: z.record(z.string(), z.unknown()).optional(),
};

/** The hash that each module had when this process first imported it. */
const firstHashes = new Map<string, string>();

export function hasImportedModules(): boolean {
  return firstHashes.size > 0;
}

/** The runtime keeps what it has imported, so a module that has been edited needs another URL. */
function urlOf(module: string, files: Context["files"]): string {
  const [{ href }, hash] = [pathToFileURL(files.locate(module)), files.sha256(module)];
  return entryOf(firstHashes, href, () => hash) === hash ? href : `${href}?${hash}`;
}

/**
 * Calls the default export of a user's module with its options. `marks` is a member that the
 * result must have, which catches a module named in the wrong place.
 */
export async function fromModule<Product>(
  sort: string,
  marks: string,
  { module, options }: { readonly module: string; readonly options?: object },
  { files }: Context,
): Promise<Product> {
  const name = files.nameOf(module);
  const exports: { default?: unknown } = await import(urlOf(module, files))
    .catch((error: Error) => {
      throw new InputError(`cannot load ${name}: ${error.message}`);
    });
  const made = typeof exports.default === "function" &&
    await exports.default(asTyped(options ?? {}));
  if (made && marks in Object(made)) return made;
  const article = /^[aeiou]/.test(sort) ? "an" : "a";
  throw new InputError(`${name} must export by default a function that returns ${article} ${sort}`);
}

function asTyped(options: unknown): unknown {
  if (Array.isArray(options)) return options.map(asTyped);
  if (!options || Object.getPrototypeOf(options) !== Object.prototype) return options;
  const entries = Object.entries(options);
  if (entries.length === 1 && entries[0][0] === NOT_FINITE) return Number(entries[0][1]);
  return Object.fromEntries(entries.map(([key, value]) => [key, asTyped(value)]));
}
