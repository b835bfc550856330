import { entry } from "../../records";
import type { TrialTerms } from "../../types";

/** Whether the outcomes can be run times, which a time limit may cut short. */
export const isTimed = ({ better, paying = "price" }: TrialTerms) => better === "lower" && paying !== "price";

/** The library's keywords for a form, or else what is still to be filled in. */
export function termsOf(form: TrialTerms, names: string[]): { terms: object | null; missing: string[] } {
  const { better, uses, value, paying = "price", cost, budget, max_trials, time_limit, cut, costs, prices } = form;
  const each = names.map((name) => [name, entry(costs, name) ?? cost] as const);
  const missing = [
    !better && "which outcomes are better",
    uses === undefined && "how often the choice will be used",
    paying === "price" && each.some(([, own]) => own === undefined) && "what a trial costs",
  ].filter((words) => words !== false);
  const terms = {
    lower_is_better: better === "lower",
    uses,
    value,
    cost: { price: Object.fromEntries(each), outcome: "outcome", use: undefined }[paying],
    trials_count: paying === "use",
    price:
      prices && Object.keys(prices).length ? { ...Object.fromEntries(names.map((name) => [name, 0])), ...prices } : 0,
    budget: paying === "use" ? undefined : budget,
    max_trials,
    ...(isTimed(form) && time_limit !== undefined && { time_limit, cut }),
  };
  return { terms: missing.length ? null : terms, missing };
}
