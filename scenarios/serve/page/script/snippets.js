// The lines that call an experiment, to copy.
import { armsOf } from "./definitions.js";
import { ask } from "./dialog.js";
import { $, announce, element, write } from "./dom.js";
import { definitionOf, pathOf, TOKEN } from "./server.js";

const json = JSON.stringify;

function shellWord(text) {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

/** Examples of what a decision and a reward must carry for this definition. */
function examplesFor({ features = {}, learner, metrics, goal, reward, baseline }) {
  const context = Object.entries(features).map(([feature, given]) => {
    const [first] = Array.isArray(given)
      ? given
      : Object.values(given ?? {}).find(Array.isArray) ?? [];
    return [feature, typeof first === "string" ? first : Number(first ?? 0)];
  });
  const question = {
    ...context.length > 0 && { context: Object.fromEntries(context) },
    ...(learner?.kind ?? learner) === "caller" && { candidate: baseline },
  };
  const most = (given) => given?.range?.[1] ?? 1;
  if (!metrics) return { question, earned: most(reward) };
  const metric = [goal, ...Object.keys(metrics)].find((one) => one && !metrics[one]?.perArm);
  return { question, earned: { metrics: { [metric]: most(metrics[metric]) } } };
}

function snippetsFor(name, definition) {
  const url = new URL(".", location.href).href.replace(/\/$/, "");
  const hasToken = sessionStorage.getItem(TOKEN) !== null;
  const { baseline } = definition;
  const [, value] = armsOf(definition).find(([arm]) => arm === baseline) ?? [baseline, baseline];
  const { question, earned } = examplesFor(definition);
  const curl = (route, body) =>
    `curl ${hasToken ? '-H "Authorization: Bearer $BELAY_TOKEN" ' : ""}${
      shellWord(`${url}/${pathOf(name)}/${route}`)
    } \\\n  -d ${shellWord(json({ unit: "visitor-1", ...body }))}`;
  const keywords = (given) =>
    Object.entries(given).map(([key, one]) => `, ${key}=${json(one)}`).join("");
  const modules = [value !== baseline && "import json", hasToken && "import os"];
  return {
    curl: [curl("decide", question), curl("observe", earned.metrics ? earned : { reward: earned })],
    TypeScript: [
      'import { createClient } from "@belay/belay/client";\n',
      "const client = createClient({",
      `  url: ${json(url)},`,
      `  experiment: ${json(name)},`,
      `  baseline: ${json({ arm: baseline, value })},`,
      hasToken && "  token: process.env.BELAY_TOKEN,",
      "});",
      `const { arm, value } = await client.decide("visitor-1"${
        keywords(question) && `, ${json(question)}`
      });`,
      `await client.observe("visitor-1", ${json(earned)});`,
    ],
    Python: [
      ...modules,
      "from belay_client import Client\n",
      "client = Client(",
      `    ${json(url)},`,
      `    ${json(name)},`,
      `    baseline=${json(baseline)},`,
      value !== baseline && `    baseline_value=json.loads(${json(json(value))}),`,
      hasToken && '    token=os.environ["BELAY_TOKEN"],',
      ")",
      `choice = client.decide("visitor-1"${keywords(question)})`,
      `client.observe("visitor-1"${earned.metrics ? keywords(earned) : `, ${earned}`})`,
    ],
  };
}

function snippetOf([language, lines]) {
  const code = element("pre", {}, lines.filter(Boolean).join("\n"));
  const copy = element("button", { type: "button", ariaLabel: `Copy ${language}` }, "Copy");
  copy.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(code.textContent);
      copy.textContent = "Copied";
      write("#waiting", `Copied the lines for ${language}.`);
    } catch {
      // Only a page on HTTPS or on loopback has the clipboard.
      getSelection().selectAllChildren(code);
      copy.textContent = "Selected";
      write("#waiting", "The lines are selected: copy them with your own keys.");
    }
  });
  return element("div", { className: "snippet" }, element("b", {}, language), copy, code);
}

export async function showSnippets(name) {
  try {
    const snippets = snippetsFor(name, (await definitionOf(name)).definition);
    ask({
      question: `Call “${name}”`,
      effect: "Ask which arm a visitor gets, and later report what they earned. These lines " +
        "record a real decision and reward, so put in your own id and figures.",
    });
    $("#fields").replaceChildren(...Object.entries(snippets).map(snippetOf));
    $("#fields button").focus();
  } catch ({ message }) {
    announce(`The server did not give its definition: ${message}.`);
  }
}
