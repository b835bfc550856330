/** Requests that may take long: questions that follow the page's state, and tasks that the user starts. */
import { signal } from "@preact/signals";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { ask, download, type Sending } from "./api";
import { OF_ROWS, only } from "./state/opening";
import { files, notice } from "./state/store";
import type { Files, Role } from "./types";

export interface Running {
  job: string;
  cancel(): void;
}

export interface Answer<T> {
  /** While `stale`, this answers an earlier question. */
  data: T | undefined;
  /** The fields that `data` answers. */
  asked: unknown;
  stale: boolean;
  error: string | undefined;
  cancelled: boolean;
  running: Running | undefined;
  again(): void;
}

interface Settled<T> {
  key?: string;
  source?: string;
  asked?: object | null;
  data?: T;
  error?: string;
  cancelled?: boolean;
}

/** The files that the questions of each view depend on. The others are about the model and its table. */
const ABOUT: Record<string, Role[]> = { trials: ["observations"], search: ["log"], saving: [] };

/**
 * The server's answer, asked again whenever `fields` or the files change. With null fields, it waits.
 * It is about the open files, unless `other` ones are given.
 */
export function useAnswer<T>(name: string, fields: object | null, other?: Files): Answer<T> {
  const about = other ?? only(files.value, ABOUT[name.split("/")[0]!] ?? OF_ROWS);
  // A log that grows is still the same search.
  const source = JSON.stringify(about.log?.origin ?? about);
  const [attempt, setAttempt] = useState(0);
  const [settled, setSettled] = useState<Settled<T>>({});
  const key = fields && JSON.stringify([name, fields, about, attempt]);
  const fresh = settled.key === key;
  const { job, controller } = useMemo(() => ({ job: crypto.randomUUID(), controller: new AbortController() }), [key]);
  const settle = (result: Settled<T>) =>
    controller.signal.aborted || setSettled({ key: key!, source, asked: fields, ...result });

  useLayoutEffect(() => {
    if (key === null || fresh) return;
    ask<T>(name, fields!, { signal: controller.signal, job, files: about }).then(
      (data) => settle({ data }),
      (error) => settle({ error: error.message }),
    );
    return () => controller.abort();
  }, [key]);

  function cancel() {
    settle({ cancelled: true });
    controller.abort();
  }

  return {
    // An answer about other files may name attributes that are gone.
    data: settled.source === source ? settled.data : undefined,
    asked: settled.asked,
    stale: !fresh,
    error: fresh ? settled.error : undefined,
    cancelled: fresh && !!settled.cancelled,
    running: key !== null && !fresh ? { job, cancel } : undefined,
    again: () => setAttempt((count) => count + 1),
  };
}

export const tasks = signal<(Running & { label: string })[]>([]);

/** Runs something that the user asked for, showing its progress and any refusal. Tells whether it succeeded. */
async function perform(label: string, task: (sending: Sending) => Promise<unknown>): Promise<boolean> {
  const controller = new AbortController();
  const running = { label, job: crypto.randomUUID(), cancel: () => controller.abort() };
  notice.value = null;
  tasks.value = [...tasks.value, running];
  try {
    await task({ signal: controller.signal, job: running.job, files: files.value });
    return true;
  } catch (error) {
    if (!controller.signal.aborted) notice.value = { text: (error as Error).message, tone: "bad" };
    return false;
  } finally {
    tasks.value = tasks.value.filter((other) => other !== running);
  }
}

let line: Promise<unknown> = Promise.resolve();

/** Runs once everything before it has. Whatever asks the server and then changes the work goes this way. */
export function queued<T>(task: () => Promise<T>): Promise<T> {
  const result = line.then(task);
  line = result.catch(() => {});
  return result;
}

/** `perform`, after the tasks that were started before it. So a click during a request is never lost. */
export const inTurn = (label: string, task: (sending: Sending) => Promise<unknown>) =>
  queued(() => perform(label, task));

export const exportFile = (label: string, name: string, fields: object = {}) =>
  perform(label, (sending) => download(name, fields, sending));
