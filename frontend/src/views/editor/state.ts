/** Editing the open model. Each edit gives it a new file, in one step of the work. */
import { batch, computed, signal } from "@preact/signals";
import { useRef } from "preact/hooks";
import { ask, download, post, Refusal, type Sending } from "../../api";
import { same } from "../../records";
import { inTurn, queued, useAnswer, type Answer } from "../../requests";
import { take } from "../../state/files";
import { adjust, draft, files, learn, notice, revise } from "../../state/store";
import { onDisk, overwrite, wrote } from "../../state/watching";
import type { Draft } from "../../state/work";
import type { Ref, Summary } from "../../types";

/** As `Model.edited` takes it. */
export interface Edit {
  edit: string;
  [argument: string]: unknown;
}

interface Edited {
  digest: string;
  summary: Summary;
  notes: string[];
}

export interface Step {
  /** Edits of one run are undone together. */
  run?: string;
  /** What else changes with the model. */
  also?(now: Draft): Partial<Draft>;
}

/** The number of edits that have not taken effect yet. */
export const pending = signal(0);
export const picked = computed(() => draft.value.attribute);
export const pick = (attribute: string | null) => adjust({ attribute });

const bare = ({ name, digest }: Ref): Ref => ({ name, digest });
/** The version that changes are counted from. */
export const since = computed(() => files.value.model && (files.value.model.since ?? bare(files.value.model)));
export const changed = computed(() => since.value?.digest !== files.value.model?.digest);

/** Asks for an edit, after those before it. Tells whether it was made; if not, a notice says why. */
export async function request(name: string, fields: object, { run, also }: Step = {}): Promise<boolean> {
  pending.value++;
  const made = await inTurn("Editing", async (sending) => {
    const before = files.value;
    const { digest, summary, notes } = await ask<Edited>(`editor/${name}`, fields, sending);
    if (!same(files.value, before)) throw new Refusal("The model changed meanwhile, so that edit was not made.");
    const old = before.model!;
    const next = { ...before, model: { ...old, digest, since: since.value, read: old.read ?? old.digest } };
    batch(() => {
      if (digest !== old.digest) {
        learn(next, summary);
        revise({ files: next, ...also?.(draft.value) }, run);
      }
      if (notes.length) notice.value = { text: notes.join("\n"), tone: "warning" };
    });
  });
  pending.value--;
  return made;
}

export const edit = (edits: Edit | Edit[], step?: Step) => request("edit", { edits: [edits].flat() }, step);

/** Undo must not overtake an edit that is on its way. */
export const afterEdits = (act: () => void) => () => void (pending.value ? queued(async () => act()) : act());

export const newModel = () =>
  inTurn("Starting a model", async (sending) =>
    take(["model"], await ask("editor/blank", {}, sending), sending, { view: "Model", attribute: null }),
  );

export function countFromHere(): void {
  const model = files.value.model!;
  revise({ files: { ...files.value, model: { ...model, since: bare(model) } } });
}

/** Saves over the model's own file where that can be done, and otherwise as a download. */
export const saveModel = () =>
  inTurn("Saving the model", async (sending) => {
    const model = files.value.model!;
    const contents = async () => (await post("editor/file", "{}", sending)).body as Blob;
    if (!(await overwrite(model, contents, sending)) && !(await ask("editor/save", { over: onDisk(model) }, sending))) {
      return copy(sending);
    }
    wrote(model);
    notice.value = { text: `Saved ${model.name}.`, tone: "good" };
  });

async function copy(sending: Sending): Promise<void> {
  await download("editor/file", {}, sending);
  // A model that follows no file has only its downloads.
  if (!sending.files!.model!.origin) wrote(sending.files!.model!);
}

export const saveCopy = () => inTurn("Saving a copy", copy);

/** `useAnswer`, which keeps the last answer on show across edits. */
export function useSteady<T>(name: string, fields: object | null): Answer<T> {
  const answer = useAnswer<T>(name, fields);
  const last = useRef<T>(undefined);
  if (!answer.stale) last.current = answer.data;
  return { ...answer, data: last.current };
}
