/** The user's work and its history, as plain data and pure functions. It is saved as it stands here. */
import { same } from "../records";
import type { Edits, Files, Handed, Scenario, TrialTerms } from "../types";

export const VIEWS = ["Model", "Alternative", "Portfolio", "Programme", "Trials", "Search"] as const;
const UNDO_STEPS = 100;

/** Changes whose alternatives the table no longer has, by the names that these had in those files. */
export interface Aside {
  files: Files;
  edits: Record<string, Edits>;
}

/** What Undo and Redo move between. To make anything else undoable and saved, add it here. */
export interface Draft {
  /** Drafts that share this are one entry among the recent work. */
  id: string;
  /** Undo returns to the view where the change was made. */
  view: (typeof VIEWS)[number];
  files: Files;
  scenario: Scenario;
  /** A scenario that is typed but not used yet, and the one that the text started from. */
  scenarioText: { of: Scenario; text: string } | null;
  /** By the alternative's name; the scratch alternative has the empty name. */
  edits: Record<string, Edits>;
  aside: Aside[];
  /** The alternative in view, and the one that it is compared with. */
  alternative: string | null;
  compared: string | null;
  /** The attribute in the Model view. */
  attribute: string | null;
  /** While the table cannot be read: the last files in which it could, to which the names above belong. */
  namedIn: Files | null;
  pasted: string;
  terms: TrialTerms;
  /** Null while these are the file's own open trials. */
  handed: Handed[] | null;
  /** Results of the file that were typed again, or deleted (null), by their place in it. */
  corrected: Record<string, number | null>;
}

export interface Work {
  draft: Draft;
  past: Draft[];
  future: Draft[];
  /** The run of changes that the last step belongs to. */
  run?: string;
  /** Each view's own settings, which Undo leaves alone. */
  settings: Record<string, unknown>;
}

export const NO_ROWS = { edits: {}, aside: [], alternative: null, compared: null, namedIn: null };
export const NO_TRIALS = { terms: {}, handed: null, corrected: {} };

export function emptyDraft(): Draft {
  const rest = { files: {}, scenario: {}, scenarioText: null, pasted: "", ...NO_ROWS, ...NO_TRIALS };
  return { id: crypto.randomUUID(), view: "Alternative", attribute: null, ...rest };
}

export const emptyWork = (): Work => ({ draft: emptyDraft(), past: [], future: [], settings: {} });

export const isEmpty = ({ files, pasted }: Draft) => !Object.keys(files).length && !pasted;

/** Saved work, with the parts that its release did not have yet. */
export function completed(work: Work): Work {
  const whole = (draft: Draft) => ({ ...emptyDraft(), ...draft });
  return { ...work, draft: whole(work.draft), past: work.past.map(whole), future: work.future.map(whole) };
}

/** A step that can be undone. Steps of one `run`, such as keystrokes, are undone together. */
export function stepped(work: Work, changes: Partial<Draft>, run?: string): Work {
  const draft = { ...work.draft, ...changes };
  if (same(draft, work.draft)) return work;
  const joins = isEmpty(work.draft) || (run !== undefined && run === work.run);
  return { ...work, draft, run, past: joins ? work.past : [...work.past, work.draft].slice(-UNDO_STEPS), future: [] };
}

export function undone(work: Work): Work {
  const { draft, past, future, settings } = work;
  return past.length ? { draft: past.at(-1)!, past: past.slice(0, -1), future: [draft, ...future], settings } : work;
}

export function redone(work: Work): Work {
  const { draft, past, future, settings } = work;
  return future.length ? { draft: future[0]!, past: [...past, draft], future: future.slice(1), settings } : work;
}

/** Other work in place of this. It brings its own history only if there is nothing here to go back to. */
export function replaced(work: Work, other: Work): Work {
  if (isEmpty(work.draft) && !work.past.length) return other;
  return { ...stepped(work, other.draft), settings: other.settings };
}

/** With no trace of the drafts that have this `id`. */
export function forgotten(work: Work, id: string): Work {
  const others = (drafts: Draft[]) => drafts.filter((draft) => draft.id !== id);
  const kept = work.draft.id === id ? emptyWork() : work;
  return { ...kept, past: others(work.past), future: others(work.future) };
}
