/** Saving the work as it happens, and catching up with other tabs and with the command line. */
import { batch, computed, effect, signal } from "@preact/signals";
import { ask, connection, Refusal, save, until } from "../api";
import type { Files } from "../types";
import { openGiven, uploadLimit } from "./files";
import { work } from "./store";
import { saw } from "./watching";
import { completed, type Work } from "./work";

const PULSE_MS = 1000;
/** Saving waits this long, so that the answers to a click come first. */
const LINGER_MS = 120;
const UNSENT = "unsent work";

/** Each rises with the clock, so that the later of two tabs wins. It is 0 until there is any work. */
const version = signal(0);
const savedVersion = signal(0);
let versioned = work.peek();
let sending = false;
let lingering: number | undefined;

export const started = signal(false);
export const touched = computed(() => version.value > 0);
export const unsaved = computed(() => savedVersion.value < version.value);
/** Why the server cannot save. */
export const failure = signal<string | null>(null);

export const saved = () => until(() => !unsaved.value || !!failure.value);

function adopt(other: Work, at: number): void {
  versioned = completed(other);
  batch(() => {
    work.value = versioned;
    version.value = at;
  });
}

/** One request at a time, each with the latest work. */
async function send(): Promise<void> {
  if (sending) return;
  sending = true;
  try {
    while (unsaved.peek()) {
      const at = version.peek();
      await ask("saving/keep", { work: versioned, version: at });
      failure.value = null;
      savedVersion.value = Math.max(at, savedVersion.peek());
    }
  } catch (error) {
    // The next pulse tries again.
    failure.value = (error as Error).message;
  }
  sending = false;
}

async function pulse(): Promise<void> {
  type Pulse = { version: number; given: Files; upload_limit: number; work?: Work };
  const before = savedVersion.value;
  const news = await ask<Pulse>("pulse", { version: version.value }, { once: true });
  uploadLimit.value = news.upload_limit;
  if (news.work && news.version > version.value) {
    savedVersion.value = news.version;
    adopt(news.work, news.version);
  } else if (news.version < before) savedVersion.value = news.version;
  if (!started.value && !version.value) {
    // Files that were only looked at are no work yet.
    await openGiven(news.given, (first) => adopt(first, 0));
  }
  started.value = true;
  saw(Object.values(news.given));
  send();
}

async function keepInTouch(): Promise<void> {
  await pulse().catch((error) => error instanceof Refusal || reportError(error));
  setTimeout(keepInTouch, PULSE_MS);
}

/** For when the server cannot be reached. It opens on this computer, whose data folder has the files. */
export function rescue(): void {
  const saved = { format: "tiltpoint work", version: 1, work: work.value };
  save("unsaved work.tiltpoint", new Blob([JSON.stringify(saved)]));
}

export function startSaving(): void {
  // A reload may come between a change and its arrival at the server.
  const unsent = JSON.parse(sessionStorage.getItem(UNSENT) ?? "null");
  sessionStorage.removeItem(UNSENT);
  if (unsent) adopt(unsent.work, unsent.version);
  addEventListener("pagehide", () => {
    if (unsaved.value) sessionStorage.setItem(UNSENT, JSON.stringify({ work: work.value, version: version.value }));
  });
  addEventListener("beforeunload", (event) => {
    if (unsaved.value && (failure.value || connection.value !== "open")) event.preventDefault();
  });
  // Timers are slowed in a tab that is out of sight.
  document.addEventListener("visibilitychange", () => {
    if (document.hidden) send();
    else if (started.value) pulse().catch(() => {});
  });

  effect(() => {
    if (work.value === versioned) return;
    const isOther = work.value.draft.id !== versioned.draft.id;
    versioned = work.value;
    version.value = Math.max(version.peek() + 1, Date.now());
    // Work that is resumed must be saved as it came, to take the place of its earlier copy.
    if (isOther) queueMicrotask(send);
    else lingering ??= setTimeout(() => ((lingering = undefined), send()), LINGER_MS);
  });
  keepInTouch();
}
