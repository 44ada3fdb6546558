import bandit from "./bandit.yaml" with { type: "text" };
import linearBandit from "./linear-bandit.yaml" with { type: "text" };
import linearMdp from "./linear-mdp.yaml" with { type: "text" };
import offline from "./offline.yaml" with { type: "text" };
import tabular from "./tabular.yaml" with { type: "text" };

/** The text of each built-in scenario, by name. Imported, so that a bundle carries them. */
export const BUILT_IN: Readonly<Record<string, string>> = {
  "tabular": tabular,
  "bandit": bandit,
  "linear-bandit": linearBandit,
  "linear-mdp": linearMdp,
  "offline": offline,
};
