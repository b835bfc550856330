/** Following files that are saved again. The work takes up their new contents, and says what came of it. */
import { batch, computed, effect, signal } from "@preact/signals";
import { ask, Refusal, type Sending } from "../api";
import { entry, same } from "../records";
import { inTurn, queued } from "../requests";
import type { Files, Ref, Role, Scenario, Summary } from "../types";
import { asideText, offering, rowsIn, upload } from "./files";
import { namesAside, OF_ROWS } from "./opening";
import { adjust, draft, files, learn, notice, remembered, revise, scenario, type Notice } from "./store";
import type { Draft } from "./work";

const WATCH_MS = 1000;
const ROLES: Role[] = ["model", "mapping", "table", "scenario", "observations", "log"];

/** By origin: each file as it was last saved, and the contents that the user was last told of. */
const latest = signal<Record<string, Ref>>({});
const told = new Map<string, { digest: string; refused: boolean }>();
const handles = new Map<string, { role: Role; file: File; handle: FileSystemFileHandle }>();

/** What was saved over from here. A look that began before that may still report it. */
const overwritten = new Map<string, string>();

export function saw(seen: Ref[]): void {
  const refs = seen.filter(({ origin, digest }) => overwritten.get(origin!) !== digest);
  for (const { origin } of refs) overwritten.delete(origin!);
  const next = { ...latest.value, ...Object.fromEntries(refs.map((ref) => [ref.origin!, ref])) };
  if (!same(next, latest.value)) latest.value = next;
}

/** Watches a file that was chosen on the page, and gives its origin. */
export function watch(role: Role, file: File, handle: FileSystemFileHandle): string {
  const origin = crypto.randomUUID();
  handles.set(origin, { role, file, handle });
  return origin;
}

/** What was last saved from here is a setting, since Undo does not change the file. */
const lastWritten = ({ origin, read, digest }: Ref) =>
  remembered<string | null>(`written ${draft.value.id} ${origin ?? read ?? digest}`, null);
export function wrote(ref: Ref): void {
  const [{ name, digest, origin }, old] = [ref, onDisk(ref)];
  overwritten.delete(origin!);
  batch(() => {
    lastWritten(ref)[1](digest);
    if (origin) saw([{ name, digest, origin }]);
  });
  if (origin && old !== digest) overwritten.set(origin, old);
}
/** The digest that the user's file has, unless somebody else changed it. */
export const onDisk = (ref: Ref) => lastWritten(ref)[0] ?? ref.read ?? ref.digest;

/** Saves over a model that was chosen on the page, unless it changed meanwhile. False if it was not chosen so. */
export async function overwrite(ref: Ref, contents: () => Promise<Blob>, sending: Sending): Promise<boolean> {
  const handle = handles.get(ref.origin ?? "")?.handle;
  if (!handle) return false;
  // The browser may ask for leave first, and writes to a file of its own until `close`.
  const stream = await handle.createWritable();
  try {
    await stream.write(await contents());
    if ((await upload([await handle.getFile()], ["model"], sending)).model!.digest !== onDisk(ref)) {
      throw new Refusal(
        `${ref.name} was changed elsewhere since you opened it, so it was left as it is. Save a copy instead.`,
      );
    }
  } catch (error) {
    await stream.abort();
    throw error;
  }
  await stream.close();
  return true;
}

async function lookAtHandles(): Promise<void> {
  for (const { origin } of Object.values(files.value)) {
    const known = handles.get(origin ?? "");
    // A file that is being saved may be missing or locked for a moment.
    const file = await known?.handle.getFile().catch(() => undefined);
    if (!known || !file || (file.lastModified === known.file.lastModified && file.size === known.file.size)) continue;
    try {
      saw([{ ...(await upload([file], [known.role]))[known.role]!, origin }]);
    } catch (error) {
      // Anything but a refusal means that the file changed again while it was read.
      if (!(error instanceof Refusal)) continue;
      notice.value = { text: error.message, tone: "bad" };
    }
    known.file = file;
  }
  setTimeout(lookAtHandles, WATCH_MS);
}

/** The first open file that has newer contents, which were not refused. */
function behind(): [Role, Ref] | undefined {
  for (const role of ROLES) {
    const own = files.value[role];
    const newer = entry(latest.value, own?.origin ?? "");
    if (!newer || newer.digest === onDisk(own!)) continue;
    if (!same(told.get(newer.origin!), { digest: newer.digest, refused: true })) return [role, newer];
  }
}

async function catchUp(): Promise<void> {
  for (let next = behind(); next; next = behind()) {
    const [role, newer] = next;
    const news = told.get(newer.origin!)?.digest !== newer.digest;
    if (role === "model" && hasEdits(files.value.model!)) {
      told.set(newer.origin!, { digest: newer.digest, refused: true });
      const text = `${newer.name} was changed elsewhere. The page keeps your edits, and will not save them over it.`;
      // A refusal to save says as much, and more.
      if (notice.value?.tone !== "bad") notice.value = { text, tone: "warning" };
      continue;
    }
    try {
      const said = await takeUp(role, newer);
      if (said === undefined) continue;
      told.set(newer.origin!, { digest: newer.digest, refused: false });
      if (news && said) notice.value = said;
    } catch (error) {
      told.set(newer.origin!, { digest: newer.digest, refused: true });
      notice.value = { text: `${(error as Error).message}\nThe page still shows the file as it was.`, tone: "bad" };
    }
  }
}

/** The model's file, where somebody else changed it while it was being edited here. */
export const rival = computed(() => {
  const own = files.value.model;
  const newer = entry(latest.value, own?.origin ?? "");
  return newer && newer.digest !== onDisk(own!) && hasEdits(own!) ? newer : undefined;
});

export const takeRival = (newer: Ref) => inTurn(`Opening ${newer.name}`, () => takeUp("model", newer, revise));

const hasEdits = (ref: Ref) => ref.digest !== onDisk(ref) && ref.digest !== latest.value[ref.origin!]?.digest;

/** Gives what to tell the user, or undefined if the open files changed meanwhile. */
async function takeUp(role: Role, newer: Ref, change = adjust): Promise<Notice | null | undefined> {
  const before = files.value;
  const next = { ...before, [role]: newer };
  const ofRows = OF_ROWS.includes(role);
  const other = await changedScenario(role, before, next);
  const summary = ofRows ? await ask<Summary>("summary", {}, { files: next }) : null;
  if (role === "observations") await ask("checked", { new: [role] }, { files: next });
  const rows = ofRows ? await rowsIn(next, summary) : {};
  if (!same(files.value, before)) return undefined;

  const earlier = draft.value;
  if (role === "observations" && hasTrials(earlier)) {
    throw new Refusal(`${newer.name} was saved again, but you have entered trials here. Open it to use it instead.`);
  }
  batch(() => {
    learn(next, summary);
    change({ files: next, ...rows });
    if (role === "model") lastWritten(newer)[1](null);
  });
  const saved = `${newer.name} was saved again`;
  if (summary?.problem) return { text: `${saved}, but the alternatives cannot be read.`, tone: "bad" };
  const aside = namesAside(draft.value).length > namesAside(earlier).length ? ` ${asideText(draft.value)}` : "";
  if (other) return offering(`${saved}, with another scenario. The page still uses yours.${aside}`, other);
  if (role === "log" || role === "scenario") return null;
  return { text: `${saved}, and the page now shows it.${aside}`, tone: aside ? "warning" : "good" };
}

const hasTrials = ({ handed, corrected }: Draft) => !!handed || Object.keys(corrected).length > 0;

/** The scenario in a file, if that part of it has changed and is not the one in use. */
async function changedScenario(role: Role, before: Files, next: Files): Promise<Scenario | null> {
  if (role !== "table" && role !== "scenario") return null;
  const within = (about: Files) => ask<Scenario | null>("scenario-within", { role }, { files: about });
  const [earlier, now] = await Promise.all([within(before).catch(() => null), within(next)]);
  return same(now, earlier) || same(now, scenario.value) ? null : now;
}

export function startWatching(): void {
  // Undo may go back to a draft from before a file was saved again, which then catches up in the same way.
  effect(() => void (behind() && queued(catchUp)));
  lookAtHandles();
}
