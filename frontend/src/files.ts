/** Opening files, and noticing when they are saved again. */
import { batch } from "@preact/signals";
import { ask, post, Refusal, type Sending } from "./api";
import { exportFile, perform } from "./requests";
import { message, NO_DRAFT, opened, revise, scenario, scenarioUnsaved, update, work, type Work } from "./store";
import type { Opened, Role, Scenario } from "./types";
import { unsavedTrials } from "./views/trials/state";

// Only Chrome and Edge have these, which let a page read a chosen file again.
declare global {
  interface Window {
    showOpenFilePicker?(options: { multiple: boolean }): Promise<FileSystemFileHandle[]>;
  }
  interface DataTransferItem {
    getAsFileSystemHandle?(): Promise<FileSystemFileHandle | null>;
  }
}

const WATCH_MS = 1000;

interface Chosen {
  file: File;
  handle?: FileSystemFileHandle | null;
}

interface Result {
  opened: Opened;
  /** The role of each file, in order. */
  roles: Role[];
  scenario: Scenario | null;
}

const watched = new Map<Role, Chosen>();

/** Lets the user choose files: one in this role, or several that go by their extensions. */
export async function choose(role?: Role): Promise<void> {
  if (window.showOpenFilePicker) {
    // The picker rejects when it is dismissed.
    const handles = await window.showOpenFilePicker({ multiple: !role }).catch(() => []);
    return open(await Promise.all(handles.map(async (handle) => ({ file: await handle.getFile(), handle }))), role);
  }
  const input = Object.assign(document.createElement("input"), { type: "file", multiple: !role });
  input.onchange = () =>
    open(
      [...input.files!].map((file) => ({ file })),
      role,
    );
  input.click();
}

export async function drop(transfer: DataTransfer): Promise<void> {
  const items = [...transfer.items].filter(({ kind }) => kind === "file");
  const chosen = items.map(async (item) => ({ file: item.getAsFile()!, handle: await item.getAsFileSystemHandle?.() }));
  return open(await Promise.all(chosen));
}

/** Opens all of these files or, if one is bad, none. */
export async function open(chosen: Chosen[], role?: Role): Promise<void> {
  const roles = chosen.map(({ file }) => role ?? roleOf(file.name));
  if (!chosen.length || !mayReplace(roles)) return;
  await perform(`Opening ${chosen.map(({ file }) => file.name).join(", ")}`, async (sending) => {
    const files = chosen.map(({ file }) => file);
    adopt(await upload(files, roles, false, sending));
    chosen.forEach((one, place) => watched.set(roles[place]!, one));
  });
}

export async function openExample(roles: Role[]): Promise<boolean> {
  return mayReplace(roles) && perform("Opening the example", async () => adopt(await ask("example", { roles })));
}

export async function close(role: Role): Promise<void> {
  if (mayReplace([role])) await perform("Closing", async () => adopt(await ask("close", { role })));
}

export async function saveScenario(format: "toml" | "xlsx" = "toml"): Promise<void> {
  const saved = scenario.value;
  if (await exportFile("Saving the scenario", "scenario/file", { scenario: saved, format })) update({ saved });
}

function roleOf(name: string): Role {
  if (/\.(dxi|xml)$/i.test(name)) return "model";
  if (/\.toml$/i.test(name)) return "scenario";
  if (/\.(jsonl|log)$/i.test(name)) return "log";
  return work.value.view === "Trials" ? "observations" : "table";
}

function mayReplace(roles: Role[]): boolean {
  const lost = [
    roles.includes("model") && scenarioUnsaved.value && "the unsaved scenario",
    (roles.includes("model") || roles.includes("table")) &&
      Object.keys(work.value.draft.edits).length > 0 &&
      "your changes to alternatives",
    roles.includes("observations") && unsavedTrials() && "the unsaved trials",
  ].filter(Boolean);
  return !lost.length || confirm(`This discards ${lost.join(" and ")}. Go on?`);
}

async function upload(files: File[], roles: Role[], again: boolean, sending?: Sending): Promise<Result> {
  const limit = opened.value!.upload_limit;
  if (files.reduce((sum, { size }) => sum + size, 0) > limit) {
    throw new Refusal(`The page opens ${limit / 1e6} MB at most. The tiltpoint commands read tables of any length.`);
  }
  // Read first: sending a file that changes meanwhile would look like a lost connection.
  const body = new Blob(await Promise.all(files.map((file) => file.arrayBuffer())));
  const parts = files.map(({ name, size }, place) => ({ name, size, role: roles[place] }));
  const query = new URLSearchParams({ fields: JSON.stringify({ parts, again, goal: scenario.value.goal }) });
  return (await post(`upload?${query}`, body, { ...sending, revision: undefined })).json();
}

/** Brings the work into line with the files now open. */
function adopt({ opened: now, roles, scenario: loaded }: Result): void {
  const { draft, settings, view } = work.value;
  const changes: Partial<Work> = {};
  const forget = (prefix: string) => {
    const kept = Object.entries(changes.settings ?? settings).filter(([name]) => !name.startsWith(prefix));
    changes.settings = Object.fromEntries(kept);
  };
  if (roles.includes("model")) {
    Object.assign(changes, { draft: NO_DRAFT, past: [], future: [], saved: {} });
    forget("model ");
  } else if (roles.includes("table")) {
    Object.assign(changes, { draft: { ...NO_DRAFT, scenario: draft.scenario }, past: [], future: [] });
    forget("model table ");
  }
  if (roles.includes("observations")) forget("observations ");

  if (roles.includes("model") || roles.includes("table")) {
    changes.view = view === "Trials" || view === "Search" ? "Alternative" : view;
  } else if (roles.includes("observations")) changes.view = "Trials";
  else if (roles.includes("log")) changes.view = "Search";

  for (const role of watched.keys()) if (roles.includes(role) || !now.files[role]) watched.delete(role);
  batch(() => {
    opened.value = now;
    update(changes);
    if (loaded) {
      revise({ scenario: loaded });
      update({ saved: loaded });
    }
  });
}

/** Sends the model, table, mapping and log again whenever they are saved. The work stays as it is. */
export async function watch(): Promise<void> {
  for (const role of ["model", "mapping", "table", "log"] as const) {
    const known = watched.get(role);
    // A file that is being saved may be missing or locked for a moment.
    const file = await known?.handle?.getFile().catch(() => undefined);
    if (!known || !file || (file.lastModified === known.file.lastModified && file.size === known.file.size)) continue;
    if (watched.get(role) !== known) continue;
    try {
      await upload([file], [role], true);
    } catch (error) {
      // Anything but a refusal means that the file changed again while it was read.
      if (!(error instanceof Refusal)) continue;
      message.value = { text: error.message, bad: true };
    }
    known.file = file;
  }
  setTimeout(watch, WATCH_MS);
}
