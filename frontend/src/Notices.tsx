/** What the page tells the user, whatever the view. */
import { useEffect } from "preact/hooks";
import { connection } from "./api";
import { IconButton } from "./parts/controls";
import { Problem, Progress } from "./parts/feedback";
import { Icon } from "./parts/Icon";
import { same } from "./records";
import { tasks } from "./requests";
import { saveWork } from "./state/files";
import { failure, rescue, started, unsaved } from "./state/saving";
import { notice, opened, remembered } from "./state/store";

const NOTICE_MS = 8000;

export function Notices() {
  const shown = notice.value;
  useEffect(() => {
    if (shown?.tone !== "good") return;
    const timer = setTimeout(() => (notice.value = null), shown.remedy ? 2 * NOTICE_MS : NOTICE_MS);
    return () => clearTimeout(timer);
  }, [shown]);
  const buttons = (
    <>
      {shown?.remedy && (
        <button type="button" onClick={() => ((notice.value = null), shown.remedy!.act())}>
          {shown.remedy.label}
        </button>
      )}
      <IconButton icon="close" label="Dismiss" onClick={() => (notice.value = null)} />
    </>
  );
  return (
    <aside class="notices" aria-label="Notices">
      <NotSaving />
      {tasks.value.map((task) => (
        <Progress key={task.job} label={task.label} running={task} />
      ))}
      {shown?.tone === "bad" && <Problem text={shown.text}>{buttons}</Problem>}
      <div role="status">
        {shown && shown.tone !== "bad" && (
          <div class={`note ${shown.tone}`}>
            <Icon name={shown.tone === "good" ? "check" : "alert"} />
            <p class="lines">{shown.text}</p>
            {buttons}
          </div>
        )}
      </div>
    </aside>
  );
}

export const notesRead = () => remembered<string[]>("model table notes read", []);

/** What reading the table left out, renamed or assumed. It stays until it is dismissed, and returns if it changes. */
export function ReadingNotes() {
  const [read, setRead] = notesRead();
  const notes = opened.value?.notes ?? [];
  if (!notes.length || same(notes, read)) return null;
  return (
    <div class="note warning reading" role="status">
      <Icon name="alert" />
      <p class="lines">{notes.join("\n")}</p>
      <IconButton icon="close" label="Dismiss the notes" onClick={() => setRead(notes)} />
    </div>
  );
}

function NotSaving() {
  if (connection.value === "open") {
    return failure.value ? (
      <Problem text={`Your work is not being saved. ${failure.value}`}>
        <button type="button" onClick={saveWork}>
          Save it as a file
        </button>
      </Problem>
    ) : null;
  }
  if (connection.value === "no key" && !started.value) return null;
  const cause =
    connection.value === "lost"
      ? "Tiltpoint cannot be reached. The page goes on when it is back. If it has stopped, run: tiltpoint serve"
      : "Tiltpoint was started again. To go on here, paste the address that it printed into this tab.";
  return (
    <Problem text={`${cause}\n${unsaved.value ? "Your latest changes are only in this tab." : "Your work is saved."}`}>
      {unsaved.value && (
        <button type="button" onClick={rescue}>
          Save them as a file
        </button>
      )}
    </Problem>
  );
}
