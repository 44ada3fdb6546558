import { isAbsolute, relative } from "node:path";
import type { FileInfo } from "../../../streams/events/header.ts";
import { isScript } from "../../support/files/trust.ts";

/** The keys of a scenario whose text is a path. */
const PATH_KEYS = ["file", "transitions", "initial", "features", "module"];
/** The keys of the lists in which each script is a path, and counts as a module. */
const SCRIPT_KEYS = ["command", "imports"];
/** The keys under which all is the user's own words, whatever it is called. */
const OPAQUE_KEYS = ["where", "columns", "options", "sweep"];

/** A copy of a scenario, or of a part of one, with each path replaced. */
export function mapPaths<Data>(data: Data, map: (path: string, key: string) => string): Data {
  if (Array.isArray(data)) return data.map((item) => mapPaths(item, map)) as Data;
  if (typeof data !== "object" || data === null) return data;
  return Object.fromEntries(
    Object.entries(data).map(([key, value]) => {
      if (OPAQUE_KEYS.includes(key)) return [key, value];
      if (SCRIPT_KEYS.includes(key) && Array.isArray(value)) {
        return [key, value.map((word) => isScript(String(word)) ? map(word, "module") : word)];
      }
      const isPath = typeof value === "string" && PATH_KEYS.includes(key);
      return [key, isPath ? map(value, key) : mapPaths(value, map)];
    }),
  ) as Data;
}

/** A copy in which no path is absolute, since logs and stores hold them. */
export function withPathsFrom<Data>(folder: string, data: Data): Data {
  return mapPaths(data, (path) => isAbsolute(path) ? relative(folder, path) : path);
}

/** The files that a scenario names, each once. */
export function pathsOf(scenario: unknown): Omit<FileInfo, "sha256">[] {
  const roles = new Map<string, FileInfo["role"]>();
  mapPaths(scenario, (path, key) => {
    if (key === "module" || !roles.has(path)) roles.set(path, key === "module" ? "module" : "data");
    return path;
  });
  return [...roles].map(([path, role]) => ({ path, role }));
}
