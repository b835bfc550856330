/** What surrounds the views: the bar at the top, notices, dropped files and shortcuts. */
import { useEffect, useErrorBoundary, useRef, useState } from "preact/hooks";
import { connection, save } from "./api";
import { tasks, useAnswer } from "./requests";
import { choose, close, drop, openExample } from "./files";
import { IconButton, Menu, Tabs } from "./parts/controls";
import { Empty, Problem, Progress } from "./parts/feedback";
import { Icon } from "./parts/Icon";
import { message, opened, redo, scenario, scenarioUnsaved, undo, update, view, VIEWS } from "./store";
import { count } from "./text";
import type { Opened } from "./types";
import { AlternativeView } from "./views/alternative/AlternativeView";
import { ModelView } from "./views/ModelView";
import { PortfolioView } from "./views/PortfolioView";
import { SearchView } from "./views/SearchView";
import { TrialsView } from "./views/trials/TrialsView";
import { unsavedTrials } from "./views/trials/state";
import { Welcome } from "./views/Welcome";

const NOTICE_MS = 8000;

export function Shell() {
  const dragging = useDropping();
  const now = opened.value;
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
        {now && (
          <>
            <Tabs label="Views" names={VIEWS} current={view.value} onChange={(name) => update({ view: name })} />
            <Files opened={now} />
          </>
        )}
      </header>
      <main>
        {connection.value === "no key" ? (
          <Empty title="This page needs its key">
            <p>
              Open the whole address that <code>tiltpoint serve</code> printed. It keeps other users of this computer
              away from your files.
            </p>
          </Empty>
        ) : (
          now && <View key={view.value} opened={now} />
        )}
      </main>
      <Notices />
      {dragging && <div class="dropping">Drop a model, a table, a scenario or a log</div>}
    </>
  );
}

function View({ opened: now }: { opened: Opened }) {
  const [failure, retry] = useErrorBoundary(reportError);
  if (failure) {
    return (
      <Problem text={`This view could not be drawn (${failure}). Your work is safe.`}>
        <button type="button" onClick={retry}>
          Try again
        </button>
      </Problem>
    );
  }
  if (view.value === "Trials") return <TrialsView />;
  if (view.value === "Search") return <SearchView />;
  if (!now.model) return <Welcome />;
  if (view.value === "Model") return <ModelView model={now.model} />;
  if (now.problem) {
    return (
      <Empty title="The alternatives no longer fit the model">
        <Problem text={now.problem} />
        <p>Put the file right and save it, or open another table. Your work is kept meanwhile.</p>
      </Empty>
    );
  }
  return view.value === "Portfolio" ? <PortfolioView /> : <AlternativeView />;
}

function Files({ opened: { files, rows, model } }: { opened: Opened }) {
  return (
    <div class="files">
      {model && (
        <p>
          {[files.model, files.table, files.mapping].filter(Boolean).join(" · ")}
          {rows > 0 && <span> · {count(rows, "alternative")}</span>}
        </p>
      )}
      <Menu label="Open" icon="folder">
        <button type="button" onClick={() => choose("model")}>
          Model… <small>.dxi</small>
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
        <button type="button" onClick={() => openExample(["model", "table", "scenario"])}>
          The example farms
        </button>
        {(["table", "mapping"] as const).map(
          (role) =>
            files[role] && (
              <button type="button" onClick={() => close(role)}>
                Close the {role}
              </button>
            ),
        )}
      </Menu>
    </div>
  );
}

function Notices() {
  const notice = message.value;
  useEffect(() => {
    if (!notice || notice.bad) return;
    const timer = setTimeout(() => (message.value = null), NOTICE_MS);
    return () => clearTimeout(timer);
  }, [notice]);
  const dismiss = <IconButton icon="close" label="Dismiss" onClick={() => (message.value = null)} />;
  return (
    <aside class="notices" aria-label="Notices">
      <Stopped />
      {tasks.value.map((task) => (
        <Progress key={task.job} label={task.label} running={task} />
      ))}
      {notice?.bad && <Problem text={notice.text}>{dismiss}</Problem>}
      <div role="status">
        {notice && !notice.bad && (
          <div class="note good">
            <Icon name="check" />
            <p>{notice.text}</p>
            {dismiss}
          </div>
        )}
      </div>
    </aside>
  );
}

/** The server's memory goes when it stops, so the page holds a copy of whatever is unsaved. */
function Stopped() {
  const text = useAnswer<string>("scenario/text", scenarioUnsaved.value ? { scenario: scenario.value } : null);
  const last = useRef<string>(null);
  last.current = scenarioUnsaved.value ? (text.data ?? last.current) : null;
  if (connection.value === "open" || (connection.value === "no key" && !opened.value)) return null;
  const trials = (unsavedTrials() ?? []).map(
    (trial) => `\n${trial.alternative} on ${trial.instance}: ${trial.outcome ?? "open"}`,
  );
  const rescue = trials.length ? `\nCopy these unsaved trials first:${trials.join("")}` : "";
  return (
    <Problem text={`Tiltpoint has stopped. Start it again with: tiltpoint serve${rescue}`}>
      {last.current !== null && (
        <button type="button" onClick={() => save("scenario.toml", new Blob([last.current!]))}>
          Save the scenario
        </button>
      )}
    </Problem>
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
  const typing = (event.target as Element).matches("textarea, input:not([type=checkbox], [type=radio])");
  const undoable = view.value === "Alternative" || view.value === "Portfolio";
  const key = event.key.toLowerCase();
  if (typing || !undoable || !(event.ctrlKey || event.metaKey) || (key !== "z" && key !== "y")) return;
  event.preventDefault();
  (key === "y" || event.shiftKey ? redo : undo)();
}
