// Builds dist/, which is what the npm package runs: Deno does not strip types inside node_modules.
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

const COMMAND = "scenarios/cli/main.ts";
const WORKER = "scenarios/sweep/worker.ts";

function deno(...args: string[]): string {
  return execFileSync(Deno.execPath(), args, { encoding: "utf8", maxBuffer: 2 ** 28 });
}

/** One bundle, split so that each command loads only its own code and all share one library. */
function bundle(): void {
  const entries = ["mod.ts", COMMAND, WORKER, "packaging/rxjs.ts"];
  deno("bundle", "--quiet", "--code-splitting", "--outdir=dist", ...entries);
  // The bundler does not follow a worker's URL. Chunks all land at the top of dist/.
  const [from, to] = ['"./worker.ts"', `"./${WORKER.replace(/ts$/, "js")}"`];
  const starters = readdirSync("dist").map((name) => join("dist", name))
    .filter((path) => path.endsWith(".js") && readFileSync(path, "utf8").includes(from));
  if (starters.length !== 1) throw new Error(`${starters.length} chunks hold ${from}; one must`);
  writeFileSync(starters[0], readFileSync(starters[0], "utf8").replaceAll(from, to));
  // With this, a user's module imports Belay wherever it lies, even with no node_modules near it.
  const imports = { "@belay/belay": "./mod.js", "rxjs": "./packaging/rxjs.js" };
  writeFileSync("dist/import_map.json", JSON.stringify({ imports }));
}

bundle();
