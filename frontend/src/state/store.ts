/** The one state of the page. Whatever changes it goes through `revise`, `adjust` or `remembered`. */
import { computed, signal } from "@preact/signals";
import { entry, withEntry, withoutBlanks } from "../records";
import type { Edits, Files, Scenario, Summary } from "../types";
import { OF_ROWS, only } from "./opening";
import { emptyWork, redone, stepped, undone, type Draft } from "./work";

const NO_EDITS: Edits = {};
const SUMMARIES_KEPT = 30;

export interface Notice {
  text: string;
  tone: "good" | "warning" | "bad";
  remedy?: { label: string; act(): void };
}

export const work = signal(emptyWork());
export const notice = signal<Notice | null>(null);

// A component that reads one of these is drawn again only when that part changes.
const settings = computed(() => work.value.settings);
export const draft = computed(() => work.value.draft);
export const view = computed(() => draft.value.view);
export const files = computed(() => draft.value.files);
export const scenario = computed(() => draft.value.scenario);
export const alternative = computed(() => draft.value.alternative ?? opened.value?.first ?? "");
export const edits = computed(() => editsOf(alternative.value));

export const editsOf = (name: string) => entry(draft.value.edits, name) ?? NO_EDITS;

const summaries = signal<Record<string, Summary>>({});
const summaryKey = (about: Files) => JSON.stringify(only(about, OF_ROWS));

/** What the open model and table hold. It is undefined without a model, and until the server has said. */
export const opened = computed(() => entry(summaries.value, summaryKey(files.value)));

/** Called before these files enter the work, it lets the page show them without a gap. */
export function learn(about: Files, summary: Summary | null): void {
  const others = Object.entries(summaries.value).filter(([key]) => key !== summaryKey(about));
  if (summary) summaries.value = Object.fromEntries([...others, [summaryKey(about), summary]].slice(-SUMMARIES_KEPT));
}

/** A step that can be undone. Steps of one `run`, such as keystrokes, are undone together. */
export function revise(changes: Partial<Draft>, run?: string): void {
  work.value = stepped(work.value, changes, run);
}

/** A change that is no step of its own, such as looking elsewhere. */
export function adjust(changes: Partial<Draft>): void {
  work.value = { ...work.value, draft: { ...draft.value, ...changes } };
}

export function undo(): void {
  notice.value = null;
  work.value = undone(work.value);
}

export function redo(): void {
  notice.value = null;
  work.value = redone(work.value);
}

/** A setting that outlives reloads and changes of view, and its setter. */
export function remembered<T>(name: string, initial: T): [T, (value: T) => void] {
  const value = (entry(settings.value, name) ?? initial) as T;
  return [value, (next) => (work.value = { ...work.value, settings: withEntry(work.value.settings, name, next) })];
}

/** Drops the settings whose names start like this, when the file that they are about has gone. */
export function forget(prefix: string): void {
  const kept = Object.entries(settings.value).filter(([name]) => !name.startsWith(prefix));
  work.value = { ...work.value, settings: Object.fromEntries(kept) };
}

export function showAlternative(name: string): void {
  adjust({ view: "Alternative", alternative: name });
}

/** Sets the changes tried on the alternative of this name. */
export function setEdits(name: string, next: Edits): void {
  revise({ edits: withEntry(draft.value.edits, name, Object.keys(next).length ? next : undefined) });
}

/** Changes some keys of the scenario. Those that end up undefined, false or empty are dropped. */
export function amend(keys: Scenario): void {
  revise({ scenario: withoutBlanks({ ...scenario.value, ...keys }) });
}
