/** Files that the user picks, drops or pastes. */
import { inTurn } from "../requests";
import type { Role } from "../types";
import { openWork, takeOrMatch, upload } from "./files";
import { notice, view } from "./store";
import { watch } from "./watching";

// Only Chrome and Edge have these, which let a page read a chosen file again.
declare global {
  interface Window {
    showOpenFilePicker?(options: { multiple: boolean }): Promise<FileSystemFileHandle[]>;
  }
  interface DataTransferItem {
    getAsFileSystemHandle?(): Promise<FileSystemFileHandle | null>;
  }
}

interface Chosen {
  file: File;
  handle?: FileSystemFileHandle | null;
}

/** Lets the user choose files: one in this role, or several that go by their extensions. */
export async function choose(role?: Role | "work"): Promise<void> {
  if (window.showOpenFilePicker) {
    // The picker rejects when it is dismissed.
    const handles = await window.showOpenFilePicker({ multiple: !role }).catch(() => []);
    return open(await Promise.all(handles.map(async (handle) => ({ file: await handle.getFile(), handle }))), role);
  }
  const input = document.querySelector<HTMLInputElement>("#picker")!;
  Object.assign(input, { value: "", multiple: !role });
  input.onchange = () =>
    open(
      Array.from(input.files!, (file) => ({ file })),
      role,
    );
  input.click();
}

export async function drop(transfer: DataTransfer): Promise<void> {
  const items = [...transfer.items].filter(({ kind }) => kind === "file");
  const chosen = items.map(async (item) => ({ file: item.getAsFile()!, handle: await item.getAsFileSystemHandle?.() }));
  return open(await Promise.all(chosen));
}

export async function open(chosen: Chosen[], role?: Role | "work"): Promise<void> {
  if (!chosen.length) return;
  const files = chosen.map(({ file }) => file);
  if (role === "work" || files.some(({ name }) => /\.tiltpoint$/i.test(name))) {
    if (files.length === 1) await openWork(files[0]!);
    else notice.value = { text: "Saved work holds all its files. Open it by itself.", tone: "bad" };
    return;
  }
  const roles = files.map(({ name }) => role ?? roleOf(name));
  await inTurn(`Opening ${files.map(({ name }) => name).join(", ")}`, async (sending) => {
    const given = await upload(files, roles, sending);
    chosen.forEach(({ file, handle }, place) => {
      if (handle) given[roles[place]!]!.origin = watch(roles[place]!, file, handle);
    });
    await takeOrMatch(roles, given, sending);
  });
}

function roleOf(name: string): Role {
  if (/\.(dxi|xml)$/i.test(name)) return "model";
  if (/\.toml$/i.test(name)) return "scenario";
  if (/\.(jsonl|log)$/i.test(name)) return "log";
  return view.value === "Trials" ? "observations" : "table";
}
