/** What the parts of the Alternative view share. */
import type { Block } from "../../document";
import type { Answer } from "../../requests";
import { edits, setEdits, type Edits } from "../../store";
import type { Cost, Outcome, Plan, Scenario } from "../../types";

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

/** Applies a plan of this answer, unless the answer is to an earlier question. */
export const applying = (answer: Answer<unknown>) => (plan: Plan) => {
  const changes = Object.fromEntries(plan.changes.map(({ attribute, to }) => [attribute, to]));
  if (!answer.stale) setEdits({ ...edits.value, ...changes });
};

export const nameText = (name: string) => name || "Scratch";
