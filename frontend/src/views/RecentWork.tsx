import { useState } from "preact/hooks";
import { Dialog, IconButton } from "../parts/controls";
import { Await } from "../parts/feedback";
import { useAnswer } from "../requests";
import { browsing, deleteWork, resume, type Recent } from "../state/files";
import { saved, unsaved } from "../state/saving";
import { draft } from "../state/store";
import { emptyDraft, type Draft } from "../state/work";
import { count } from "../text";

const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

function titleOf({ files }: Draft): string {
  const { model, table, observations, log } = files;
  return [model, table, observations, log].flatMap((ref) => ref?.name ?? []).join(" · ") || "Pasted text";
}

function contentsOf({ scenario, edits, handed }: Draft): string[] {
  const changed = Object.keys(edits).length;
  return [
    Object.keys(scenario).length > 0 && "a scenario",
    changed > 0 && count(changed, "changed alternative"),
    !!handed?.length && count(handed.length, "trial"),
  ].filter((words) => words !== false);
}

/** Without any work, it shows only `otherwise`. */
export function RecentWork({ heading, otherwise }: { heading?: string; otherwise?: string }) {
  const answer = useAnswer<Recent>("saving/recent", unsaved.value ? null : {});
  const [doomed, setDoomed] = useState<string>();
  if (answer.data?.entries.length === 0) return otherwise ? <p>{otherwise}</p> : null;

  function line({ name, time, draft: stored }: Recent["entries"][number]) {
    const own = { ...emptyDraft(), ...stored };
    const title = titleOf(own);
    return (
      <li key={name}>
        <button type="button" onClick={() => ((browsing.value = false), resume(name))}>
          <b>
            {title} {own.id === draft.value.id && <span class="tag">open</span>}
          </b>
          <small>{[WHEN.format(1000 * time), ...contentsOf(own)].join(" · ")}</small>
        </button>
        {doomed === name ? (
          <>
            <button type="button" class="bad" onClick={() => deleteWork(name, own.id, saved).then(answer.again)}>
              Delete for good
            </button>
            <button type="button" onClick={() => setDoomed(undefined)}>
              Keep
            </button>
          </>
        ) : (
          <IconButton icon="bin" label={`Delete ${title}`} onClick={() => setDoomed(name)} />
        )}
      </li>
    );
  }

  return (
    <Await answer={answer} label="Looking for your work">
      {({ entries, folder }) => (
        <section class="recent stack" aria-label="Recent work">
          {heading && <h3>{heading}</h3>}
          <ul>{entries.map(line)}</ul>
          <small class="lines">Saved on this computer, with copies of its files, in {folder}</small>
        </section>
      )}
    </Await>
  );
}

export function RecentDialog() {
  return (
    <Dialog title="Recent work" wide onClose={() => (browsing.value = false)}>
      <RecentWork otherwise="There is none yet. Your work is saved here as it happens." />
    </Dialog>
  );
}
