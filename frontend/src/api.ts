/** Requests to the server. */
import { signal } from "@preact/signals";

/** A refusal, in words meant for the user. */
export class Refusal extends Error {}

/** The request was about files that have since been replaced. */
export class Outdated extends Error {}

export const connection = signal<"open" | "lost" | "no key">("open");

// The key arrives in the address, which must not keep it. The tab's own storage carries it over a reload.
const given = new URLSearchParams(location.hash.slice(1)).get("key");
if (given) {
  sessionStorage.setItem("key", given);
  history.replaceState(null, "", location.pathname);
}
addEventListener("hashchange", () => location.hash.startsWith("#key=") && location.reload());

export interface Sending {
  /** Aborting also stops the server's work. */
  signal?: AbortSignal;
  /** The name under which to ask for its progress. */
  job?: string;
  /** The files that the request is about. */
  revision?: number;
}

export async function post(path: string, body: BodyInit, { signal, job, revision }: Sending = {}): Promise<Response> {
  const headers = new Headers({ Authorization: `Bearer ${sessionStorage.getItem("key")}` });
  if (job !== undefined) headers.set("Tiltpoint-Job", job);
  if (revision !== undefined) headers.set("Tiltpoint-Revision", String(revision));
  let response;
  try {
    response = await fetch(`/api/${path}`, { method: "POST", headers, body, signal });
  } catch (error) {
    if (signal?.aborted) throw error;
    connection.value = "lost";
    throw new Refusal("Tiltpoint is not running. Start it again with: tiltpoint serve");
  }
  connection.value = response.status === 401 ? "no key" : "open";
  if (response.status === 205) throw new Outdated("The files changed meanwhile. Try again.");
  // Bad input is an answer like any other, so that the browser does not log it as a failure.
  if (!response.ok || response.headers.has("Tiltpoint-Refused")) throw new Refusal((await response.json()).error);
  return response;
}

export async function ask<T>(name: string, fields: object = {}, sending?: Sending): Promise<T> {
  return (await post(name, JSON.stringify(fields), sending)).json();
}

/** Asks for a file, and hands it to the browser to save. */
export async function download(name: string, fields: object, sending?: Sending): Promise<void> {
  const response = await post(name, JSON.stringify(fields), sending);
  const disposition = response.headers.get("Content-Disposition")!;
  save(decodeURIComponent(disposition.split("''")[1]!), await response.blob());
}

export function save(name: string, contents: Blob): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(contents);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
