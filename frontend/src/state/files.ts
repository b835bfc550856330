/** Opening and closing files and saved work. Each is one step, which can be undone. */
import { batch, signal } from "@preact/signals";
import { ask, post, Refusal, type Sending } from "../api";
import { same } from "../records";
import { exportFile, inTurn } from "../requests";
import type { Files, Role, Scenario, Summary } from "../types";
import {
  filesAfter,
  followed,
  holdsBack,
  keepsRows,
  namesAside,
  namesToFollow,
  OF_ROWS,
  only,
  withFiles,
} from "./opening";
import {
  adjust,
  draft,
  files,
  forget,
  learn,
  notice,
  remembered,
  revise,
  scenario,
  undo,
  work,
  type Notice,
} from "./store";
import { completed, emptyWork, forgotten, isEmpty, replaced, type Draft, type Work } from "./work";

export const uploadLimit = signal(0);
/** Whether the list of recent work is open. */
export const browsing = signal(false);

interface Checked {
  scenario: Scenario | null;
  summary: Summary | null;
  /** On reading the scenario. Those on the table are in the summary. */
  notes: string[];
}

export interface Recent {
  folder: string;
  entries: { name: string; time: number; draft: Draft }[];
}

/** Sends files to the server, which opens nothing by that. */
export async function upload(chosen: File[], roles: Role[], sending?: Sending): Promise<Files> {
  const parts = chosen.map(({ name, size }, place) => ({ name, size, role: roles[place] }));
  return send("upload", { parts }, chosen, sending);
}

async function send<T>(name: string, fields: object, chosen: File[], sending?: Sending): Promise<T> {
  if (chosen.reduce((sum, { size }) => sum + size, 0) > uploadLimit.value) {
    const most = uploadLimit.value / 1e6;
    throw new Refusal(`The page opens ${most} MB at most. The tiltpoint commands read tables of any length.`);
  }
  // Read first: sending a file that changes meanwhile would look like a lost connection.
  const body = new Blob(await Promise.all(chosen.map((file) => file.arrayBuffer())));
  const query = new URLSearchParams({ fields: JSON.stringify(fields) });
  return JSON.parse((await post(`${name}?${query}`, body, sending)).body as string);
}

/** Opens all of the `given` files and closes the others in these `roles` or, if one is bad, does nothing. */
export async function take(roles: Role[], given: Files, sending?: Sending, more?: Partial<Draft>): Promise<void> {
  const before = files.value;
  const next = filesAfter(before, roles, given);
  const goal = roles.includes("model") ? undefined : scenario.value.goal;
  const found = await ask<Checked>("checked", { new: Object.keys(given), goal }, { ...sending, files: next });
  const kept = keepsRows(before, roles, given);
  const rows = kept && roles.some((role) => OF_ROWS.includes(role)) ? await rowsIn(next, found.summary, sending) : {};
  // Undo may have come meanwhile.
  if (!same(files.value, before)) return take(roles, given, sending, more);

  const earlier = draft.value;
  batch(() => {
    learn(next, found.summary);
    revise({ ...withFiles(earlier, roles, given, found.scenario), ...rows, ...more });
    adjust({ alternative: draft.value.alternative ?? found.summary?.first ?? null });
    if (!kept) forget(roles.includes("model") ? "model " : "model table ");
    if (roles.includes("observations")) forget("observations ");
    notice.value = withNotes(remarkOn(earlier, roles, found.scenario), found.notes);
  });
}

/** For each input, the user's column; and for each input, what each of the user's words means. */
export interface Matches {
  columns: Record<string, string>;
  values: Record<string, Record<string, string>>;
}

/** An opening that waits for the user to match a table with the model. */
export interface Matching {
  roles: Role[];
  given: Files;
  goal: string | null;
  refusal: string;
  matches: Matches;
}

export const matching = () => remembered<Matching | null>("matching", null);

export const filesToMatch = ({ roles, given }: Matching) => only(filesAfter(files.value, roles, given), OF_ROWS);

/** Opens the dialog for matching, if that can overcome the `refusal`. Tells whether it did. */
export async function offerMatching(roles: Role[], given: Files, refusal: string): Promise<boolean> {
  const goal = roles.includes("model") ? null : (scenario.value.goal ?? null);
  const waiting: Matching = { roles, given, goal, refusal, matches: { columns: {}, values: {} } };
  const fields = { goal, matches: waiting.matches };
  const found = await ask("matching/unmatched", fields, { files: filesToMatch(waiting) }).catch(() => null);
  if (found) matching()[1](waiting);
  return !!found;
}

/** `take`, or else the dialog for a table that does not match. */
export async function takeOrMatch(roles: Role[], given: Files, sending?: Sending): Promise<void> {
  try {
    await take(roles, given, sending);
  } catch (error) {
    const mendable = error instanceof Refusal && !!(given.table ?? given.mapping);
    if (!mendable || !(await offerMatching(roles, given, error.message))) throw error;
  }
}

export const saveMapping = () => exportFile("Saving the mapping", "matching/file");

/** The changes to the draft that keep each change with its alternative, in the files that come `next`. */
export async function rowsIn(next: Files, summary: Summary | null, sending?: Sending): Promise<Partial<Draft>> {
  const wanted = namesToFollow(draft.value);
  if (summary?.problem) return { namedIn: wanted[0]!.before };
  const about = { ...sending, files: only(next, OF_ROWS) };
  const found = await Promise.all(
    wanted.map((fields) => (fields.names.length ? ask<Record<string, string>>("same-rows", fields, about) : {})),
  );
  if (!same(wanted, namesToFollow(draft.value))) return rowsIn(next, summary, sending);
  const changes = followed(draft.value, found);
  return { ...changes, alternative: changes.alternative ?? summary?.first ?? null };
}

const withNotes = (remark: Notice | null, notes: string[]): Notice | null =>
  notes.length ? { ...remark, text: [remark?.text ?? [], notes].flat().join("\n"), tone: "warning" } : remark;

/** What the user would not expect of an opening, if anything. */
function remarkOn(earlier: Draft, roles: Role[], found: Scenario | null): Notice | null {
  const now = draft.value;
  if (holdsBack(earlier, roles, found)) {
    return offering(`${now.files.table!.name} has a scenario of its own. Yours was kept.`, found!);
  }
  if (roles.includes("mapping") && now.files.mapping && !now.files.table) {
    return { text: "The mapping has no effect until you open a table.", tone: "warning" };
  }
  if (namesAside(now).length > namesAside(earlier).length) return { text: asideText(now), tone: "warning" };
  const tried = Object.keys(earlier.edits).length || earlier.handed || Object.keys(earlier.corrected).length;
  if (now.id !== earlier.id && (tried || !same(earlier.scenario, now.scenario))) return LEFT_BEHIND;
  if (Object.keys(earlier.scenario).length && !same(earlier.scenario, now.scenario)) {
    return { ...LEFT_BEHIND, text: "That replaced your scenario." };
  }
  return null;
}

const LEFT_BEHIND: Notice = {
  text: "Your earlier work is kept under Open, Recent work.",
  tone: "good",
  remedy: { label: "Go back", act: undo },
};

export const offering = (text: string, other: Scenario): Notice => ({
  text,
  tone: "warning",
  remedy: { label: "Use the file's scenario", act: () => revise({ scenario: other }) },
});

export const asideText = (now: Draft) =>
  `Your changes to ${new Intl.ListFormat("en-GB").format(namesAside(now).map((name) => `“${name}”`))} are set aside, ` +
  "since no row of the table is clearly theirs. They return if the row does.";

export const openExample = (roles: Role[], more?: Partial<Draft>) =>
  inTurn("Opening the example", async (sending) =>
    take(roles, await ask("example", { roles }, sending), sending, more),
  );

export const close = (role: Role) => inTurn("Closing", (sending) => take([role], {}, sending));

/** Starts from the files on the command line, and points to earlier work if there is any. */
export async function openGiven(given: Files, start: (first: Work) => void): Promise<void> {
  const roles = Object.keys(given) as Role[];
  if (!roles.length) return;
  const first = emptyWork();
  try {
    const [found, recent] = await Promise.all([
      ask<Checked>("checked", { new: roles }, { files: given }),
      ask<Recent>("saving/recent"),
    ]);
    learn(given, found.summary);
    const alternative = found.summary?.first ?? null;
    const opening = { ...withFiles(first.draft, roles, given, found.scenario), alternative };
    start({ ...first, draft: given.log ? { ...opening, view: "Search" } : opening });
    const remedy = { label: "Recent work…", act: () => (browsing.value = true) };
    if (recent.entries.length) notice.value = { text: "Your earlier work is saved.", tone: "good", remedy };
  } catch (error) {
    const text = (error as Error).message;
    if (!(await offerMatching(roles, given, text))) notice.value = { text, tone: "bad" };
  }
}

function takeWork(other: Work): void {
  const earlier = draft.value;
  work.value = replaced(work.value, other);
  if (!isEmpty(earlier) && work.value.past.length > 1 && earlier.id !== other.draft.id) notice.value = LEFT_BEHIND;
}

export const resume = (name: string) =>
  inTurn("Opening your work", async (sending) => takeWork(completed(await ask("saving/resume", { name }, sending))));

/** Work from a file is an entry of its own, and follows none of this computer's files. */
export const openWork = (file: File) =>
  inTurn(`Opening ${file.name}`, async (sending) => {
    const other = completed(await send<Work>("saving/read", { name: file.name }, [file], sending));
    const loose = Object.entries(other.draft.files).map(([role, { origin, ...ref }]) => [role, ref]);
    const own = { ...other.draft, id: crypto.randomUUID(), files: Object.fromEntries(loose) };
    takeWork({ draft: own, past: [], future: [], settings: other.settings });
  });

export const saveWork = () =>
  exportFile("Saving the work", "saving/file", { work: { ...work.value, past: [], future: [] } });

export const saveScenario = (format: "toml" | "xlsx" = "toml") =>
  exportFile("Saving the scenario", "scenario/file", { scenario: scenario.value, format });

/** The page lets go of the work first, or saving would bring it back. */
export const deleteWork = (name: string, id: string, saved: () => Promise<void>) =>
  inTurn("Deleting", async (sending) => {
    work.value = forgotten(work.value, id);
    await saved();
    await ask("saving/delete", { name }, sending);
  });
