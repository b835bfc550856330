/** Every result can be seen, typed again or deleted: those entered on the page, and those of the file. */
import { useState } from "preact/hooks";
import { IconButton, NumberField, Pager, SearchField } from "../../parts/controls";
import { Await, Table } from "../../parts/feedback";
import { entry, withEntry } from "../../records";
import { useAnswer } from "../../requests";
import { draft, revise } from "../../state/store";
import { exact, whole } from "../../text";
import type { Handed } from "../../types";
import { entered, trialText, type Contents } from "./state";

const ROWS_A_PAGE = 25;

/** A run that was stopped took its limit, unless another time is typed. */
function marked(trial: Handed, stopped: boolean): Handed {
  const { outcome, limit = null } = trial;
  return { ...trial, stopped, outcome: stopped ? (outcome ?? limit) : outcome === limit ? null : outcome };
}

export function HandedTrials({ contents }: { contents: Contents }) {
  const { handed } = entered(contents);
  const change = (next: (now: Handed[]) => Handed[]) => revise({ handed: next(entered(contents).handed) });
  if (!handed.length) return null;
  const limited = handed.some(({ limit }) => limit !== undefined);
  const limits = limited ? ["Stop after", "Stopped"] : [];
  return (
    <Table label="Trials handed out" head={["Try", "On instance", ...limits, contents.outcome, "State"]}>
      {handed.map((trial, at) => {
        const open = trial.outcome === null;
        return (
          <tr key={`${at} ${trialText(trial)}`}>
            <th scope="row">{trial.alternative}</th>
            <td>{trial.instance}</td>
            {limited && <td>{trial.limit === undefined ? "" : exact(trial.limit)}</td>}
            {limited && (
              <td>
                <input
                  type="checkbox"
                  aria-label={`${trialText(trial)} was stopped at its limit`}
                  checked={!!trial.stopped}
                  onChange={({ currentTarget: { checked } }) =>
                    change((now) => now.with(at, marked(now[at]!, checked)))
                  }
                />
              </td>
            )}
            <td>
              <NumberField
                kind="signed"
                label={`Result of ${trialText(trial)}`}
                value={trial.outcome ?? undefined}
                onChange={(outcome) => change((now) => now.with(at, { ...trial, outcome: outcome ?? null }))}
              />
            </td>
            <td>
              <span class={`chip ${open ? "warning" : "good"}`}>
                {open ? "awaits its result" : trial.stopped ? "stopped" : "recorded"}
                <IconButton
                  icon="close"
                  label={`${open ? "Give back" : "Delete"} ${trialText(trial)}`}
                  onClick={() => change((now) => now.toSpliced(at, 1))}
                />
              </span>
            </td>
          </tr>
        );
      })}
    </Table>
  );
}

interface Page {
  total: number;
  rows: (Handed & { place: number; outcome: number; of?: number })[];
}

export function AllResults({ contents }: { contents: Contents }) {
  const [{ text, start }, setBrowsing] = useState({ text: "", start: 0 });
  const page = useAnswer<Page>("trials/results", { text, start, size: ROWS_A_PAGE });

  function line(result: Page["rows"][number]) {
    const [place, which] = [String(result.place), trialText(result)];
    const own = entry(draft.value.corrected, place);
    const correct = (to: number | null) =>
      revise({ corrected: withEntry(draft.value.corrected, place, to === result.outcome ? undefined : to) });
    return (
      <tr key={place}>
        <th scope="row">{result.alternative}</th>
        <td>{result.instance}</td>
        <td>
          {result.stopped && "more than "}
          <NumberField
            kind="signed"
            label={`Result of ${which}`}
            value={own === null ? undefined : (own ?? result.outcome)}
            onChange={(outcome) => correct(outcome ?? null)}
          />
          {result.of !== undefined && ` of ${whole(result.of)}`}
        </td>
        <td>
          {own === undefined ? (
            <IconButton icon="bin" label={`Delete ${which}`} onClick={() => correct(null)} />
          ) : (
            <span class="chip warning">
              {own === null ? "deleted" : "corrected"}, was {result.outcome}
              <IconButton icon="undo" label={`Restore ${which}`} onClick={() => correct(result.outcome)} />
            </span>
          )}
        </td>
      </tr>
    );
  }

  return (
    <>
      {entered(contents).handed.length > 0 && <h3>Handed out</h3>}
      <HandedTrials contents={contents} />
      {contents.results > 0 ? (
        <>
          <div class="row">
            <h3>From the table</h3>
            <SearchField
              label="Find a result"
              value={text}
              onChange={(next) => setBrowsing({ text: next, start: 0 })}
            />
            <Pager
              start={start}
              size={ROWS_A_PAGE}
              total={page.data?.total ?? 0}
              onChange={(next) => setBrowsing({ text, start: next })}
            />
          </div>
          <Await answer={page} label="Listing the results">
            {({ rows }) => (
              <Table label="Results" head={["Alternative", "Instance", contents.outcome, "Change"]}>
                {rows.map(line)}
              </Table>
            )}
          </Await>
        </>
      ) : (
        <p class="quiet">The table holds no results.</p>
      )}
    </>
  );
}
