/** What surrounds the views: the bar at the top, notices, dropped files and shortcuts. */
import { computed } from "@preact/signals";
import { useEffect, useErrorBoundary, useLayoutEffect, useState } from "preact/hooks";
import { connection } from "./api";
import { useAnswer } from "./requests";
import { IconButton, Menu, Tabs } from "./parts/controls";
import { Await, Empty, Problem } from "./parts/feedback";
import { notesRead, Notices, ReadingNotes } from "./Notices";
import { choose, drop } from "./state/choosing";
import { browsing, close, matching, offerMatching, openExample, saveMapping, saveWork } from "./state/files";
import { failure, started, touched, unsaved } from "./state/saving";
import { adjust, draft, files, learn, notice, opened, redo, undo, view, work } from "./state/store";
import { isEmpty, VIEWS } from "./state/work";
import { count } from "./text";
import type { Summary } from "./types";
import { AlternativeView } from "./views/alternative/AlternativeView";
import { MatchingDialog } from "./views/MatchingDialog";
import { afterEdits, newModel } from "./views/editor/state";
import { ModelView, observing } from "./views/ModelView";
import { PortfolioView } from "./views/PortfolioView";
import { ProgrammeView } from "./views/ProgrammeView";
import { RecentDialog } from "./views/RecentWork";
import { SearchView } from "./views/SearchView";
import { TrialsView } from "./views/trials/TrialsView";
import { Welcome } from "./views/Welcome";

const viewKey = computed(() => `${view.value} ${draft.value.id}`);

export function Shell() {
  const dragging = useDropping();
  useEffect(() => {
    addEventListener("keydown", shortcuts);
    return () => removeEventListener("keydown", shortcuts);
  }, []);

  return (
    <>
      <header class="top">
        <h1>
          <img src="icon.svg" alt="" width="26" height="26" /> Tiltpoint
        </h1>
        {started.value && (
          <>
            <Tabs label="Views" names={VIEWS} current={view.value} onChange={(name) => adjust({ view: name })} />
            <Files />
          </>
        )}
      </header>
      {view.value !== "Trials" && view.value !== "Search" && !(view.value === "Model" && observing()) && (
        <ReadingNotes />
      )}
      <main>
        {connection.value === "no key" && !started.value ? (
          <Empty title="This page needs its key">
            <p>
              Open the whole address that <code>tiltpoint serve</code> printed. It keeps other users of this computer
              away from your files.
            </p>
          </Empty>
        ) : (
          started.value && <View key={viewKey.value} />
        )}
      </main>
      {browsing.value && <RecentDialog />}
      <Matcher />
      <Notices />
      {dragging && <div class="dropping">Drop a model, a table, a scenario, a log or saved work</div>}
    </>
  );
}

function Matcher() {
  const [waiting] = matching();
  return waiting && <MatchingDialog of={waiting} />;
}

async function matchAgain(problem: string): Promise<void> {
  if (await offerMatching([], {}, problem)) return;
  notice.value = { text: "Matching cannot mend this. Put the file right.", tone: "warning" };
}

function View() {
  const [fault, retry] = useErrorBoundary(reportError);
  if (fault) {
    return (
      <Problem text={`This view could not be drawn (${fault}). Your work is safe.`}>
        <button type="button" onClick={retry}>
          Try again
        </button>
      </Problem>
    );
  }
  if (view.value === "Trials") return <TrialsView />;
  if (view.value === "Search") return <SearchView />;
  if (!files.value.model) return <Welcome />;
  const now = opened.value;
  if (!now) return <Reading />;
  if (view.value === "Model") return <ModelView model={now.model} />;
  if (now.problem) {
    return (
      <Empty title="The alternatives no longer fit the model">
        <Problem text={now.problem} />
        <p>Put the file right and save it, or open another table. Your work is kept meanwhile.</p>
        {files.value.table && (
          <button type="button" onClick={() => matchAgain(now.problem!)}>
            Match its columns and words…
          </button>
        )}
      </Empty>
    );
  }
  if (view.value === "Programme") return <ProgrammeView />;
  return view.value === "Portfolio" ? <PortfolioView /> : <AlternativeView />;
}

/** Asks what the files hold, where they came with saved work or by Undo. */
function Reading() {
  const answer = useAnswer<Summary>("summary", {});
  const about = files.value;
  useLayoutEffect(() => learn(about, answer.data ?? null), [answer.data]);
  return (
    <div class="page heading" aria-busy={!!answer.running}>
      <Await answer={answer} label="Reading the files">
        {() => null}
      </Await>
    </div>
  );
}

function Files() {
  const { model, table, mapping } = files.value;
  const rows = opened.value?.rows ?? 0;
  return (
    <div class="files">
      {model && (
        <p>
          {[model, table, mapping].flatMap((ref) => ref?.name ?? []).join(" · ")}
          {rows > 0 && <span> · {count(rows, "alternative")}</span>}
        </p>
      )}
      <History />
      <Menu label="Open" icon="folder">
        <button type="button" onClick={() => choose("model")}>
          Model… <small>.dxi</small>
        </button>
        <button type="button" onClick={newModel}>
          A blank page
        </button>
        <button type="button" disabled={!model} onClick={() => choose("table")}>
          Table of alternatives… <small>Excel, CSV</small>
        </button>
        <button type="button" disabled={!model} onClick={() => choose("scenario")}>
          Scenario… <small>TOML, Excel</small>
        </button>
        <button type="button" disabled={!model} onClick={() => choose("mapping")}>
          Mapping of your columns… <small>TOML, Excel</small>
        </button>
        <hr />
        <button type="button" onClick={() => choose("observations")}>
          Observations of trials… <small>Excel, CSV</small>
        </button>
        <button type="button" onClick={() => choose("log")}>
          Log of a search… <small>.jsonl</small>
        </button>
        <hr />
        <button type="button" onClick={() => (browsing.value = true)}>
          Recent work…
        </button>
        <button type="button" onClick={() => choose("work")}>
          Work from a file… <small>.tiltpoint</small>
        </button>
        <button type="button" disabled={isEmpty(draft.value)} onClick={saveWork}>
          Save this work as one file <small>.tiltpoint</small>
        </button>
        <hr />
        <button type="button" onClick={() => openExample(["model", "table", "scenario"])}>
          The example farms
        </button>
        {!!opened.value?.notes.length && (
          <button type="button" onClick={() => notesRead()[1]([])}>
            Show the notes on the table
          </button>
        )}
        {mapping && (
          <button type="button" onClick={saveMapping}>
            Save the mapping as a file
          </button>
        )}
        {(["table", "mapping"] as const).map(
          (role) =>
            files.value[role] && (
              <button type="button" onClick={() => close(role)}>
                Close the {role}
              </button>
            ),
        )}
      </Menu>
    </div>
  );
}

/** Undo, Redo, and whether the work is on the disk. */
function History() {
  const { past, future } = work.value;
  const stuck = unsaved.value && (!!failure.value || connection.value !== "open");
  return (
    <div class="history">
      <IconButton icon="undo" label="Undo" repeats disabled={!past.length} onClick={afterEdits(undo)} />
      <IconButton icon="redo" label="Redo" repeats disabled={!future.length} onClick={afterEdits(redo)} />
      <small id="saved" data-unsaved={unsaved.value}>
        {touched.value && !isEmpty(draft.value) && (stuck ? "Not saved" : unsaved.value ? "Saving" : "Saved")}
      </small>
    </div>
  );
}

/** Opens files that are dropped anywhere, and tells whether some are being held over the page. */
function useDropping(): boolean {
  const [dragging, setDragging] = useState(false);
  useEffect(() => {
    const listening = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const) {
      const listener = (event: DragEvent) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        setDragging(type === "dragover");
        if (type === "drop") drop(event.dataTransfer);
      };
      addEventListener(type, listener, { signal: listening.signal });
    }
    return () => listening.abort();
  }, []);
  return dragging;
}

function shortcuts(event: KeyboardEvent): void {
  const typing = (event.target as Element).matches("textarea, input:not([type=checkbox], [type=radio], [type=range])");
  const key = event.key.toLowerCase();
  if (typing || !(event.ctrlKey || event.metaKey) || (key !== "z" && key !== "y")) return;
  event.preventDefault();
  afterEdits(key === "y" || event.shiftKey ? redo : undo)();
}
