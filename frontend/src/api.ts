/** Requests to the server. */
import { effect, signal } from "@preact/signals";
import type { Files } from "./types";

/** A refusal, in words meant for the user. */
export class Refusal extends Error {}

export const connection = signal<"open" | "lost" | "no key">("open");

// The key arrives in the address, which must not keep it. The tab's own storage carries it over a reload.
function takeKey(): void {
  const given = new URLSearchParams(location.hash.slice(1)).get("key");
  if (!given) return;
  sessionStorage.setItem("key", given);
  history.replaceState(null, "", location.pathname);
}
takeKey();
addEventListener("hashchange", takeKey);

export interface Sending {
  /** Aborting also stops the server's work. */
  signal?: AbortSignal;
  /** The name under which to ask for its progress. */
  job?: string;
  /** The files that the request is about. */
  files?: Files;
  /** Gives up if the server cannot be reached. Other requests wait for it, and are sent again. */
  once?: boolean;
}

interface Reply {
  headers: Headers;
  /** A file, or else JSON. */
  body: Blob | string;
}

export async function post(path: string, body: BodyInit, sending: Sending = {}): Promise<Reply> {
  for (;;) {
    const reply = await attempt(path, body, sending);
    if (reply) return reply;
    if (sending.once) throw new Refusal("Tiltpoint cannot be reached.");
    await until(() => connection.value === "open", sending.signal);
  }
}

async function attempt(path: string, body: BodyInit, { signal, job, files }: Sending): Promise<Reply | undefined> {
  const headers = new Headers({ Authorization: `Bearer ${sessionStorage.getItem("key")}` });
  if (job !== undefined) headers.set("Tiltpoint-Job", job);
  if (files) headers.set("Tiltpoint-Files", encodeURIComponent(JSON.stringify(files)));
  let response, contents;
  try {
    response = await fetch(`/api/${path}`, { method: "POST", headers, body, signal });
    const isFile = response.headers.has("Content-Disposition");
    contents = await (isFile ? response.blob() : response.text());
  } catch (error) {
    if (signal?.aborted) throw error;
    connection.value = "lost";
    return;
  }
  connection.value = response.status === 401 ? "no key" : "open";
  if (response.status === 401) return;
  // Bad input is an answer like any other, so that the browser does not log it as a failure.
  if (!response.ok || response.headers.has("Tiltpoint-Refused"))
    throw new Refusal(JSON.parse(contents as string).error);
  return { headers: response.headers, body: contents };
}

/** Waits for a condition on signals. */
export function until(holds: () => boolean, abort?: AbortSignal): Promise<void> {
  let stop: () => void;
  return new Promise<void>((resolve, reject) => {
    abort?.throwIfAborted();
    abort?.addEventListener("abort", () => reject(abort.reason));
    stop = effect(() => void (holds() && resolve()));
  }).finally(() => stop?.());
}

export async function ask<T>(name: string, fields: object = {}, sending?: Sending): Promise<T> {
  return JSON.parse((await post(name, JSON.stringify(fields), sending)).body as string);
}

/** Asks for a file, and hands it to the browser to save. */
export async function download(name: string, fields: object, sending?: Sending): Promise<void> {
  const { headers, body } = await post(name, JSON.stringify(fields), sending);
  save(decodeURIComponent(headers.get("Content-Disposition")!.split("''")[1]!), body as Blob);
}

export function save(name: string, contents: Blob): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(contents);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
