import { exportFile, useAnswer } from "../requests";
import { choose } from "../state/choosing";
import { attributes, goal as chosenGoal, lacksTarget, valueCalled } from "../model";
import type { Block } from "../document";
import { Document } from "../parts/Document";
import { Check, Menu, Pager, SearchField } from "../parts/controls";
import { Await, Empty } from "../parts/feedback";
import { Icon } from "../parts/Icon";
import { Value } from "../parts/Value";
import { entry, withEntry } from "../records";
import { draft, opened, remembered, scenario, showAlternative } from "../state/store";
import { sentence } from "../text";
import { NoGoal, NoTarget, QuestionBar } from "./QuestionBar";
import { ReportItems } from "./ReportItems";

const ROWS_A_PAGE = 50;

interface Summary {
  document: Block[];
  columns: { name: string; choices: string[] | null }[];
}

interface Narrowing {
  text: string;
  equal: Record<string, string>;
  sort: string | null;
  descending: boolean;
  ranked?: boolean;
}

interface Page {
  total: number;
  start: number;
  columns: string[];
  rows: { name: string; cells: string[] }[];
}

const EVERYTHING: Narrowing = { text: "", equal: {}, sort: null, descending: false };
const HEADINGS = { "outcome before": "Today", "outcome after": "With the plan", changes: "Cheapest plan" };

const useBrowsing = () => remembered("model table browsing", { narrowing: EVERYTHING, start: 0 });

export function PortfolioView() {
  const goal = attributes.value.get(chosenGoal.value ?? "");
  const ready = goal?.kind === "aggregate" && goal.evaluable;
  const summary = useAnswer<Summary>(
    "portfolio/summary",
    ready && !lacksTarget.value && opened.value!.rows ? { scenario: scenario.value } : null,
  );
  if (!opened.value!.rows) return <NoTable />;
  return (
    <>
      <QuestionBar>{ready && <Exports />}</QuestionBar>
      {!ready && <NoGoal />}
      {ready && lacksTarget.value && <NoTarget />}
      {ready && !lacksTarget.value && (
        <div class="page">
          <Await answer={summary} label="Finding plans">
            {({ document, columns }) => (
              <>
                {Object.keys(draft.value.edits).length > 0 && (
                  <p class="note">This is the table as it was opened, without your changes to single alternatives.</p>
                )}
                <Document blocks={document} />
                <Rows goal={goal.attribute} columns={columns} waiting={summary.stale} />
              </>
            )}
          </Await>
        </div>
      )}
    </>
  );
}

export function NoTable() {
  return (
    <Empty title="Open a table of alternatives">
      <p>
        A row for each alternative and a column for each input, in Excel or CSV. The template has them as drop-downs.
      </p>
      <div class="row">
        <button type="button" class="primary" onClick={() => choose("table")}>
          Choose a table
        </button>
        <button
          type="button"
          onClick={() =>
            exportFile("Writing the template", "scenario/file", { scenario: scenario.value, format: "xlsx" })
          }
        >
          <Icon name="download" /> Template to fill in
        </button>
      </div>
    </Empty>
  );
}

function Exports() {
  const [{ narrowing }] = useBrowsing();
  const fields = { scenario: scenario.value };
  const filtered = narrowing.text.trim() || Object.keys(narrowing.equal).length;
  const table = (format: string, label: string) => (
    <button
      type="button"
      onClick={() => exportFile("Exporting the plans", "portfolio/file", { ...fields, narrowing, format })}
    >
      {filtered ? "The filtered rows" : "Every row"}, with plans <small>{label}</small>
    </button>
  );
  return (
    <Menu label="Export" icon="download">
      {table("xlsx", "Excel")}
      {table("csv", "CSV")}
      <hr />
      <ReportItems label="Report on the whole table" name="portfolio/report" fields={fields} />
      <hr />
      <ReportItems
        label={`A report for each ${filtered ? "filtered " : ""}row`}
        name="portfolio/archive"
        kind="ZIP"
        fields={{ ...fields, narrowing }}
      />
    </Menu>
  );
}

function Rows({ goal, columns, waiting }: { goal: string; columns: Summary["columns"]; waiting: boolean }) {
  const [{ narrowing, start }, setBrowsing] = useBrowsing();
  const narrow = (changes: Partial<Narrowing>) => setBrowsing({ narrowing: { ...narrowing, ...changes }, start: 0 });
  const fields = { scenario: scenario.value, narrowing, start, size: ROWS_A_PAGE };
  const page = useAnswer<Page>("portfolio/rows", waiting ? null : fields);

  function heading(name: string) {
    const sorted = narrowing.sort === name;
    const label = entry(HEADINGS, name) ?? sentence(name);
    const chosen = entry(narrowing.equal, name);
    const offered = columns.find((column) => column.name === name)?.choices ?? [];
    const choices = chosen === undefined || offered.includes(chosen) ? offered : [chosen, ...offered];
    return (
      <th
        scope="col"
        data-column={name}
        aria-sort={sorted ? (narrowing.descending ? "descending" : "ascending") : undefined}
      >
        <button
          type="button"
          class="sort"
          data-repeats
          onClick={() => narrow({ sort: name, descending: sorted && !narrowing.descending })}
        >
          {label} {sorted && <Icon name={narrowing.descending ? "fall" : "rise"} />}
        </button>
        {choices.length > 0 && name !== "alternative" && name !== "changes" && (
          <select
            aria-label={`Filter by ${label}`}
            class={chosen === undefined ? undefined : "active"}
            value={chosen === undefined ? -1 : choices.indexOf(chosen)}
            onChange={(event) =>
              narrow({ equal: withEntry(narrowing.equal, name, choices[Number(event.currentTarget.value)]) })
            }
          >
            <option value={-1}>All</option>
            {choices.map((choice, at) => (
              <option value={at}>{choice || "(empty)"}</option>
            ))}
          </select>
        )}
      </th>
    );
  }

  function cell(column: string, text: string) {
    if (text && (column === "outcome before" || column === "outcome after")) {
      return <Value of={goal} is={valueCalled(attributes.value.get(goal), text)} />;
    }
    return column === "standing" ? <span class={`tag ${text.replace(" ", "-")}`}>{text}</span> : text;
  }

  return (
    <section class="card grid" aria-label="Alternatives">
      <div class="tools">
        <SearchField label="Find in any column" value={narrowing.text} onChange={(text) => narrow({ text })} />
        <button type="button" class="plain" onClick={() => narrow(EVERYTHING)}>
          Clear filters
        </button>
        <Check
          checked={!!narrowing.ranked}
          onChange={(ranked) => narrow({ ranked, sort: ranked ? "rank" : null, descending: false })}
        >
          Sort by rank
        </Check>
        {page.data && (
          <Pager
            start={page.data.start}
            size={ROWS_A_PAGE}
            total={page.data.total}
            onChange={(next) => setBrowsing({ narrowing, start: next })}
          />
        )}
      </div>
      <Await answer={page} label={narrowing.ranked ? "Ranking" : "Sorting and filtering"}>
        {({ columns: names, rows }) => (
          <div class="scroll" role="region" aria-label="Rows" tabIndex={0}>
            <table>
              <thead>
                <tr>{names.map(heading)}</tr>
              </thead>
              <tbody>
                {rows.map(({ name, cells }) => (
                  <tr key={name}>
                    <th scope="row">
                      <button type="button" class="link" onClick={() => showAlternative(name)}>
                        {name}
                      </button>
                    </th>
                    {cells.slice(1).map((text, at) => (
                      <td data-column={names[at + 1]}>{cell(names[at + 1]!, text)}</td>
                    ))}
                  </tr>
                ))}
              </tbody>
            </table>
          </div>
        )}
      </Await>
    </section>
  );
}
