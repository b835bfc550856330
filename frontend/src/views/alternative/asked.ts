/** What the parts of the Alternative view share. */
import type { Edits } from "../../store";
import type { Advice, Cost, Outcome, Scenario } from "../../types";

export const PLANS = 3;

export interface Asked {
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

export interface Planned {
  advice: Advice;
  standing: "reachable" | "blocked" | "reached" | "already best" | "already worst" | "undecided";
  target: string;
  priced: boolean;
}

export const nameText = (name: string) => name || "Scratch";
