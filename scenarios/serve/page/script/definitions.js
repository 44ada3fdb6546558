// Starting an experiment, and changing its arms.
import { dataOf, offerArms } from "./actions.js";
import { ask, Mistake } from "./dialog.js";
import { $ } from "./dom.js";
import { linkTo } from "./overview.js";
import { define, definitionOf } from "./server.js";

const UNTIL_THE_FILE = "If the guard's file defines this experiment, make the change there too: " +
  "the next edit of it takes the place of this one.";

export function start() {
  ask({
    question: "Start an experiment",
    effect: "Only the arms can be changed afterwards.",
    verb: "Start",
    form: "start",
    async run(values) {
      const [name, baseline] = [values.name.trim(), values.baseline.trim()];
      if (/^\.{0,2}$/.test(name)) throw new Mistake("Give it a name that is more than dots.");
      if (!(values.most > 0)) throw new Mistake("The greatest reward must be above 0.");
      const others = values.arms.split(/[\n,]/).map((arm) => arm.trim())
        .filter((arm) => arm && arm !== baseline);
      if (others.length === 0) throw new Mistake("Name an arm to try beside the baseline.");
      const { decisions } = await define(name, {
        arms: [baseline, ...others],
        baseline,
        reward: { range: [0, Number(values.most)], window: values.window.trim() },
        constraint: { alpha: Number((values.loss / 100).toPrecision(12)) },
      });
      location.hash = linkTo(name);
      return decisions > 0 ? `“${name}” had been started already.` : `Started “${name}”.`;
    },
  });
}

/** A definition's arms, each as its name and its value. */
export function armsOf({ arms = [] }) {
  return Array.isArray(arms) ? arms.map((arm) => [arm, arm]) : Object.entries(arms);
}

/** If another admin's change comes between the reading and the writing, this one is made on top. */
async function changeArms(name, change, retries = 3) {
  const { definition, tag } = await definitionOf(name);
  if (!definition.arms) throw new Mistake("Its arms are whatever its callers name.");
  const changed = change(armsOf(definition));
  const isList = changed.every(([arm, value]) => arm === value);
  const arms = isList ? changed.map(([arm]) => arm) : Object.fromEntries(changed);
  await define(name, { ...definition, arms }, tag).catch((error) => {
    if (error.code !== "changed" || retries === 0) throw error;
    return changeArms(name, change, retries - 1);
  });
}

function valueIn(text) {
  try {
    return JSON.parse(text);
  } catch {
    throw new Mistake('The value must be JSON, such as 9.5, "blue" or {"steps": 2}.');
  }
}

/** `retired.arm` names one to put back. */
export function addArm(name, retired) {
  ask({
    question: `Add an arm to “${name}”`,
    effect: `A retired arm comes back under its own name and value. ${UNTIL_THE_FILE}`,
    verb: "Add",
    form: "add",
    async run(values) {
      const [arm, given] = [values.arm.trim(), values.value.trim()];
      await changeArms(name, (arms) => {
        if (arms.some(([other]) => other === arm)) throw new Mistake(`It has “${arm}” already.`);
        const valued = arms.find(([other, value]) => other !== value);
        if (valued && !given) {
          const example = JSON.stringify(valued[1]);
          throw new Mistake(`Give it a value, as “${valued[0]}” has: ${example}`);
        }
        return [...arms, [arm, given ? valueIn(given) : arm]];
      });
      return `Added “${arm}”.`;
    },
  });
  $("[name=arm]").value = retired.arm ?? "";
}

export function retireArm(name) {
  // They are the arms that it could finish on, but for the baseline, which is the last.
  const choices = dataOf($("[data-action=finish]")).choices.slice(0, -1);
  ask({
    question: `Retire an arm of “${name}”`,
    effect: `Its units get the baseline, and its figures are kept. ${UNTIL_THE_FILE}`,
    verb: "Retire",
    form: "retire",
    async run({ choice }) {
      const { arm } = choices[choice];
      await changeArms(name, (arms) => arms.filter(([other]) => other !== arm));
      return `Retired “${arm}”.`;
    },
  });
  offerArms(choices.map(({ arm, figures }) => ({ arm, figures })));
}
