import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Writes a scenario on the cliff, and gives its file's name. */
export function scenarioIn(dir: string, name: string, changes: object): string {
  const agents = [{ name: "a", learner: "ucbvi", wrappers: ["lcbce"] }];
  const scenario = { episodes: 20, environment: "cliff", constraint: { alpha: 0.2 }, agents };
  writeFileSync(join(dir, `${name}.json`), JSON.stringify({ ...scenario, ...changes }));
  return `${name}.json`;
}

/** Writes UCBVI as a module that does `deed` in its third episode, and gives its agent. */
export function agentThat(dir: string, name: string, deed: string) {
  writeFileSync(
    join(dir, `${name}.js`),
    `import { ucbvi } from "@belay/belay";
    export default () => ({ name: "mine", create(setting) {
      const logic = ucbvi().create(setting);
      return { ...logic, async decide(state, episode, random) {
        if (episode === 3 && !Deno.env.get("BEHAVE")) { ${deed} }
        return logic.decide(state, episode, random);
      } };
    } });`,
  );
  return { name, learner: `./${name}.js` };
}

export function sizeOf(...path: string[]): number {
  return statSync(join(...path), { throwIfNoEntry: false })?.size ?? 0;
}
