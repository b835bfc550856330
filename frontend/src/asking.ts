/** Requests that may take long: questions that follow the page's state, and tasks that the user starts. */
import { signal } from "@preact/signals";
import { useLayoutEffect, useState } from "preact/hooks";
import { ask, download, Outdated, type Sending } from "./api";
import { message, opened, pulse } from "./store";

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
  const [request, setRequest] = useState<Running>();
  const key = fields && JSON.stringify([name, fields, revision, attempt]);
  const fresh = settled.key === key;

  useLayoutEffect(() => {
    if (key === null || fresh) return;
    const controller = new AbortController();
    const job = crypto.randomUUID();
    const settle = (result: Settled<T>) => controller.signal.aborted || setSettled({ key, revision, ...result });
    ask<T>(name, fields!, { signal: controller.signal, job, revision }).then(
      (data) => settle({ data }),
      (error) => (error instanceof Outdated ? pulse() : settle({ error: error.message })),
    );
    setRequest({
      job,
      cancel() {
        settle({ cancelled: true });
        controller.abort();
      },
    });
    return () => controller.abort();
  }, [key]);

  return {
    // An answer about other files may name attributes that are gone.
    data: settled.revision === revision ? settled.data : undefined,
    stale: !fresh,
    error: fresh ? settled.error : undefined,
    cancelled: fresh && !!settled.cancelled,
    running: key !== null && !fresh ? request : undefined,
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
