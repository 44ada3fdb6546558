import {
  allOf,
  cliff,
  cumulative,
  live,
  perEpisode,
  replay,
  run,
  ucbvi,
  watch,
} from "@belay/belay";
import { count, lastValueFrom } from "rxjs";

const parts = { environment: cliff(), constraint: { alpha: 0.2 }, learner: ucbvi(), episodes: 500 };

// No episode may lose half the baseline's value, and the total may not lose a fifth.
const violations = watch(allOf([perEpisode({ alpha: 0.5 }), cumulative()]));

console.log("live:", await lastValueFrom(live(parts).pipe(violations, count())));

const folder = await Deno.makeTempDir();
const log = `${folder}/run.jsonl.gz`;
await run(parts, { log });
console.log("log:", await lastValueFrom(replay(log).pipe(violations, count())));
await Deno.remove(folder, { recursive: true });
