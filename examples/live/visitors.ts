/**
 * Made-up visitors for guard.yaml. Each is shown a page, and may buy. Only purchases are reported.
 *
 *     deno run --allow-net examples/live/visitors.ts [url] [seconds]
 */

const [url = "http://127.0.0.1:8080", seconds = "40"] = Deno.args;

/** The truth, which the guard is never told. */
const BUYS: Record<string, number> = { "control": 0.1, "short-form": 0.16, "video": 0.04 };
const ARMS = Object.keys(BUYS);
const PER_SECOND = 1000;

/** One array a second stands in for many requests. A real service would use a client. */
async function call<Answer>(route: string, body?: unknown): Promise<Answer> {
  const post = body === undefined ? {} : { method: "POST", body: JSON.stringify(body) };
  const response = await fetch(`${url}/v1/experiments/checkout${route}`, post);
  if (!response.ok) throw new Error((await response.json()).error);
  return response.json();
}

/** Sends a second's visitors, and gives the arms that they saw. */
async function visit(): Promise<string[]> {
  const visitors = Array.from({ length: PER_SECOND }, () => ({ unit: crypto.randomUUID() }));
  const shown = (await call<{ arm: string }[]>("/decide", visitors)).map(({ arm }) => arm);
  const buyers = visitors.filter((_, i) => Math.random() < BUYS[shown[i]]);
  await call("/observe", buyers.map(({ unit }) => ({ unit, reward: 1 })));
  return shown;
}

function print(...cells: (string | number)[]): void {
  console.log(cells.map((cell) => `${cell}`.padStart(12)).join(""));
}

console.log(`${PER_SECOND} visitors a second. Watch them at ${url}\n`);
print("second", ...ARMS, "gain", "at least");
try {
  for (let second = 1; second <= Number(seconds); second++) {
    const [shown] = await Promise.all([visit(), new Promise((wake) => setTimeout(wake, 1000))]);
    if (second % 2 === 0) continue;
    const { gain } = await call<{ gain: { estimate: number; low: number } }>("");
    const shares = ARMS.map((arm) => shown.filter((one) => one === arm).length / shown.length);
    const percents = shares.map((share) => `${Math.round(100 * share)}%`);
    print(second, ...percents, Math.round(gain.estimate), Math.floor(gain.low));
  }
} catch (error) {
  console.error(`Is guard.yaml being served at ${url}? ${(error as Error).message}`);
  Deno.exitCode = 1;
}
