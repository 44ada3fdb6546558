/**
 * Counts the runs in which the guard broke its floor in a hostile world, where δ is 0.05.
 * Usage: deno run -A bench/guard_safety.ts [seeds]. The default is 1,000.
 */
import { guardsFor, playLive } from "./guard_worlds.ts";
import { HOSTILE_WORLDS } from "./hostile.ts";

const seeds = Number(Deno.args[0] ?? 1000);

for (const [title, world] of Object.entries(HOSTILE_WORLDS)) {
  const rows: Record<string, Record<"broken" | "explored" | "refuted", number>> = {};
  for (const [name, agent] of Object.entries(guardsFor(world))) {
    const row = rows[name] = { broken: 0, explored: 0, refuted: 0 };
    for (let seed = 1; seed <= seeds; seed++) {
      const played = await playLive(world, agent, seed);
      for (const key of ["broken", "explored", "refuted"] as const) if (played[key]) row[key]++;
    }
  }
  console.log(`${title}: runs out of ${seeds}, of ${world.episodes} decisions each`);
  console.table(rows);
}
