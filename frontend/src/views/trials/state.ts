/** What the parts of the Trials view share. */
import { draft } from "../../state/store";
import type { Handed } from "../../types";
import { termsOf } from "./terms";

export interface Contents {
  names: string[];
  outcome: string;
  results: number;
  beliefs: boolean;
  notes: string[];
  outstanding: Handed[];
}

/** The results as they stand at this moment. A handler calls this itself, to count what was typed just before. */
export const entered = ({ outstanding }: Contents) => ({
  handed: draft.value.handed ?? outstanding,
  corrected: draft.value.corrected,
});

/** All that advice depends on, or null while the terms are incomplete. */
export function situation(contents: Contents) {
  const { terms } = termsOf(draft.value.terms, contents.names);
  return terms && { terms, ...entered(contents) };
}

export const trialText = ({ alternative, instance }: Pick<Handed, "alternative" | "instance">) =>
  `${alternative} on ${instance ?? "no instance"}`;
