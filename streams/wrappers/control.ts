import { knows, needed } from "../agent/setting.ts";
import { baselineWeightIn } from "../agent/settlement.ts";
import { builtInWrapper, type ReservingLogic, type Wrapper } from "../agent/wrapper.ts";
import { baselineIn } from "../model/context.ts";
import { floorAt } from "../model/floor.ts";
import {
  addReported,
  DOUBT,
  estimateSlack,
  noneReported,
  type Reported,
  type ReportedTerms,
  reviseReported,
} from "../model/reported.ts";

/** The least share of decisions that go to the baseline. */
const SHARE = 0.02;

/** How many deviations of slack are wanted while the baseline looks better than was assumed. */
const MARGIN = 2;

/**
 * Keeps a control group on live traffic, after wrappers that take the baseline's value on trust.
 * Without one, a wrong value would never show. While the baseline earns more than they assume, or
 * late rewards count against the other arms, it also vetoes whatever the measured slack cannot pay
 * for. It only ever vetoes, so their proofs stand.
 */
export function control(): Wrapper {
  return builtInWrapper({
    name: "control",
    guards: null,
    vetoOnly: true,
    reserves: true,
    bounds: [],
    create(setting): ReservingLogic<Reported> {
      const { baseline, givenAlpha: alpha, allowance = 0 } = setting;
      const assumed = knows(setting, "baselineValue") ? setting.baselineValue : Infinity;
      const floors = { alpha, floor: alpha === undefined ? needed(setting, "floor") : NaN };
      const terms: ReportedTerms = {
        floorAt: (baselineValue) => floorAt(floors, { baselineValue }),
        allowance,
      };
      return {
        plain: true,
        carryOver: (reported) => reported,
        initial: noneReported,
        evolve: (reported) => reported,
        decide(reported, { policy }, random, context): ReturnType<ReservingLogic["decide"]> {
          const seen = estimateSlack(reported, terms);
          const unaffordable = seen && (seen.baselineValue > assumed || seen.uncounted < 0) &&
            seen.slack < MARGIN * seen.deviation;
          // The candidate passes when a uniform draw is at least the control's share.
          const compared = { have: random.uniform(), need: unaffordable ? 1 : SHARE };
          const passes = compared.have >= compared.need;
          return { policy: passes ? policy : baselineIn(context, baseline), compared };
        },
        settle(reported, decision): Reported {
          const weight = baselineWeightIn(decision, baseline);
          addReported(reported, terms, decision.outcome.rewards[0], weight);
          return reported;
        },
        hear(reported, notice): Reported {
          if (notice.type === "RewardUncounted") reviseReported(reported, terms, notice);
          return reported;
        },
        report: ({ doubt }) => ({ doubt: doubt === "raised" ? DOUBT : undefined }),
      };
    },
  });
}
