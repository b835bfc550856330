/** What the parts of the Alternative view share. */
import { resultsOf, type Block } from "../../document";
import type { Answer } from "../../requests";
import { editsOf, setEdits, showAlternative } from "../../state/store";
import type { Cost, Edits, Outcome, Plan, Scenario } from "../../types";

export const PLANS = 3;

export interface Question {
  alternative: { name: string; edits: Edits };
  scenario: Scenario;
}

export interface Values {
  name: string;
  now: Record<string, Outcome>;
  /** Without the changes made on the page. */
  original: Record<string, Outcome>;
  /** The costs per step that the table gives this row. */
  own_costs: Record<string, Cost>;
  previous: string | null;
  next: string | null;
}

export interface Advice {
  standing: "reachable" | "blocked" | "reached" | "already best" | "already worst" | "undecided";
  document: Block[];
}

/** Applies a plan of this answer to the alternative that it was found for, even if a newer answer is on its way. */
export const applying = (answer: Answer<unknown>) => (plan: Plan) => {
  const { name } = (answer.asked as Question).alternative;
  showAlternative(name);
  setEdits(name, { ...editsOf(name), ...resultsOf(plan.changes) });
};

export const nameText = (name: string) => name || "Scratch";
