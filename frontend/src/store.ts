/** The user's work. The server keeps a copy, so a reload loses nothing and the browser stores none of it. */
import { batch, computed, signal } from "@preact/signals";
import { ask } from "./api";
import { entry, same, withEntry } from "./records";
import type { Opened, Outcome, Scenario } from "./types";

export const VIEWS = ["Model", "Alternative", "Portfolio", "Trials", "Search"] as const;
const UNDO_STEPS = 100;
const PULSE_MS = 1000;

/** Inputs changed on the page. Null makes one unknown. */
export type Edits = Record<string, Outcome>;

/** What Undo and Redo move between. */
interface Draft {
  scenario: Scenario;
  /** By the alternative's name; the scratch alternative has the empty name. */
  edits: Record<string, Edits>;
  /** The alternative in view; null until one is picked. */
  alternative: string | null;
}

export interface Work {
  view: (typeof VIEWS)[number];
  draft: Draft;
  past: Draft[];
  future: Draft[];
  /** The scenario as it was last opened or saved. */
  saved: Scenario;
  /** Each view's own settings, by `remembered`. */
  settings: Record<string, unknown>;
}

const NO_EDITS: Edits = {};
export const NO_DRAFT: Draft = { scenario: {}, edits: {}, alternative: null };

export const opened = signal<Opened | null>(null);
export const work = signal<Work>({
  view: "Alternative",
  draft: NO_DRAFT,
  past: [],
  future: [],
  saved: {},
  settings: {},
});
export const message = signal<{ text: string; bad: boolean } | null>(null);

// A component that reads one of these is drawn again only when that part changes.
const settings = computed(() => work.value.settings);
export const view = computed(() => work.value.view);
export const scenario = computed(() => work.value.draft.scenario);
export const alternative = computed(() => work.value.draft.alternative ?? opened.value?.first ?? "");
export const edits = computed(() => entry(work.value.draft.edits, alternative.value) ?? NO_EDITS);
export const scenarioUnsaved = computed(() => !same(scenario.value, work.value.saved));

let version = 0;

export function update(changes: Partial<Work>): void {
  work.value = { ...work.value, ...changes };
  version = Math.max(version + 1, Date.now());
  // A lost connection shows as a banner, and the next pulse sends the work again.
  ask("keep", { work: work.value, version }).catch(() => {});
}

/** A setting that outlives reloads and changes of view, and its setter. */
export function remembered<T>(name: string, initial: T): [T, (value: T) => void] {
  const value = (entry(settings.value, name) ?? initial) as T;
  return [value, (next) => update({ settings: withEntry(work.value.settings, name, next) })];
}

/** A step that can be undone. */
export function revise(changes: Partial<Draft>): void {
  const { draft, past } = work.value;
  const next = { ...draft, ...changes };
  if (!same(next, draft)) update({ draft: next, past: [...past, draft].slice(-UNDO_STEPS), future: [] });
}

export function undo(): void {
  const { draft, past, future } = work.value;
  if (past.length) update({ draft: past.at(-1), past: past.slice(0, -1), future: [draft, ...future] });
}

export function redo(): void {
  const { draft, past, future } = work.value;
  if (future.length) update({ draft: future[0], past: [...past, draft], future: future.slice(1) });
}

export function showAlternative(name: string): void {
  update({ view: "Alternative", draft: { ...work.value.draft, alternative: name } });
}

export function setEdits(next: Edits): void {
  const kept = Object.keys(next).length ? next : undefined;
  revise({ edits: withEntry(work.value.draft.edits, alternative.value, kept) });
}

/** Changes some keys of the scenario. Those that end up undefined, false or empty are dropped. */
export function amend(keys: Scenario): void {
  const says = (value: unknown) =>
    typeof value === "object" ? Object.keys(value!).length > 0 : value !== undefined && value !== false;
  revise({ scenario: Object.fromEntries(Object.entries({ ...scenario.value, ...keys }).filter(([, v]) => says(v))) });
}

interface Pulse {
  version: number;
  /** Each is sent only if the page's own is out of date. */
  opened?: Opened;
  work?: Work;
  /** The scenario from the command line, until there is any work. */
  scenario?: Scenario | null;
}

/** Catches up with files that were saved again, and with work done before a reload or in another tab. */
async function pulse(): Promise<void> {
  const sent = version;
  const news = await ask<Pulse>("pulse", { revision: opened.value?.revision ?? null, version });
  batch(() => {
    if (news.opened && news.opened.revision > (opened.value?.revision ?? -1)) {
      if (opened.value && news.opened.notice) message.value = news.opened.notice;
      if (!opened.value && !news.version) work.value = { ...work.value, view: firstView(news.opened) };
      opened.value = news.opened;
    }
    if (news.work && news.version > version) {
      version = news.version;
      work.value = news.work;
    } else if (news.scenario && !version) {
      update({ draft: { ...NO_DRAFT, scenario: news.scenario }, saved: news.scenario });
    } else if (news.version < version && version === sent) update({});
  });
}

function firstView({ files }: Opened): Work["view"] {
  if (files.log) return "Search";
  return files.observations && !files.model ? "Trials" : "Alternative";
}

export async function keepInTouch(): Promise<void> {
  await pulse().catch(() => {});
  setTimeout(keepInTouch, PULSE_MS);
}
