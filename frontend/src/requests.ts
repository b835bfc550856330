/** Requests that may take long: questions that follow the page's state, and tasks that the user starts. */
import { signal } from "@preact/signals";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { ask, download, Outdated, type Sending } from "./api";
import { message, opened } from "./store";

export interface Running {
  job: string;
  cancel(): void;
}

export interface Answer<T> {
  /** While `stale`, this answers an earlier question. */
  data: T | undefined;
  stale: boolean;
  error: string | undefined;
  cancelled: boolean;
  running: Running | undefined;
  again(): void;
}

interface Settled<T> {
  key?: string;
  data?: T;
  error?: string;
  cancelled?: boolean;
}

/** The server's answer, asked again whenever `fields` or the files change. With null fields, it waits. */
export function useAnswer<T>(name: string, fields: object | null): Answer<T> {
  const revision = opened.value?.revision;
  const [attempt, setAttempt] = useState(0);
  const [settled, setSettled] = useState<Settled<T> & { revision?: number }>({});
  const key = fields && JSON.stringify([name, fields, revision, attempt]);
  const fresh = settled.key === key;
  const { job, controller } = useMemo(() => ({ job: crypto.randomUUID(), controller: new AbortController() }), [key]);
  const settle = (result: Settled<T>) => controller.signal.aborted || setSettled({ key: key!, revision, ...result });

  useLayoutEffect(() => {
    if (key === null || fresh) return;
    ask<T>(name, fields!, { signal: controller.signal, job, revision }).then(
      (data) => settle({ data }),
      // The next pulse brings the new files, and with them a new question.
      (error) => error instanceof Outdated || settle({ error: error.message }),
    );
    return () => controller.abort();
  }, [key]);

  function cancel() {
    settle({ cancelled: true });
    controller.abort();
  }

  return {
    // An answer about other files may name attributes that are gone.
    data: settled.revision === revision ? settled.data : undefined,
    stale: !fresh,
    error: fresh ? settled.error : undefined,
    cancelled: fresh && !!settled.cancelled,
    running: key !== null && !fresh ? { job, cancel } : undefined,
    again: () => setAttempt((count) => count + 1),
  };
}

export const tasks = signal<(Running & { label: string })[]>([]);

/** Runs something that the user asked for, showing its progress and any refusal. Tells whether it succeeded. */
export async function perform(label: string, task: (sending: Sending) => Promise<unknown>): Promise<boolean> {
  const controller = new AbortController();
  const running = { label, job: crypto.randomUUID(), cancel: () => controller.abort() };
  message.value = null;
  tasks.value = [...tasks.value, running];
  try {
    await task({ signal: controller.signal, job: running.job, revision: opened.value?.revision });
    return true;
  } catch (error) {
    if (!controller.signal.aborted) message.value = { text: (error as Error).message, bad: true };
    return false;
  } finally {
    tasks.value = tasks.value.filter((other) => other !== running);
  }
}

export const exportFile = (label: string, name: string, fields: object = {}) =>
  perform(label, (sending) => download(name, fields, sending));
