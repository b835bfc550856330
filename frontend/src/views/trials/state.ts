/** What the parts of the Trials view share. */
import { same } from "../../records";
import { remembered } from "../../store";

export interface Handed {
  alternative: string;
  instance: string | null;
  /** Null while it is outstanding. */
  outcome: number | null;
}

export interface Contents {
  names: string[];
  outcome: string;
  results: number;
  beliefs: boolean;
  notes: string[];
  outstanding: Handed[];
}

/** The terms as far as they have been filled in. */
export interface Form {
  better?: "lower" | "higher";
  uses?: number;
  value?: number;
  paying?: "price" | "outcome" | "use";
  cost?: number;
  budget?: number;
  max_trials?: number;
  /** By alternative. */
  costs?: Record<string, number>;
  prices?: Record<string, number>;
}

export const useForm = () => remembered<Form>("observations form", {});

/** The names under which the list of trials is remembered: as it is, and as it was last saved. */
export const HANDED = "observations handed";
export const SAVED = "observations saved";

/** The list of trials, if it holds anything that is not in a file. */
export function unsavedTrials(): Handed[] | null {
  const [handed] = remembered<Handed[] | null>(HANDED, null);
  return same(handed, remembered(SAVED, handed && [])[0]) ? null : handed;
}
