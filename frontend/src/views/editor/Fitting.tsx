/** The model against the table's observed classes, and the edits that those justify. */
import { signal } from "@preact/signals";
import { useState } from "preact/hooks";
import type { Block, Grid } from "../../document";
import { attributes, goal } from "../../model";
import { Check, Field, Pager, Select } from "../../parts/controls";
import { Document } from "../../parts/Document";
import { Await, Table } from "../../parts/feedback";
import { same } from "../../records";
import { inTurn, useAnswer } from "../../requests";
import { ask } from "../../api";
import { files, remembered, showAlternative } from "../../state/store";
import type { Files } from "../../types";
import { edit, pending, pick, useSteady, type Edit } from "./state";

const PAGE = 60;

interface Question {
  observed: string;
  goal: string | null;
  group: string | null;
}

interface Agreement {
  above: Block[];
  confusion: Grid;
  below: Block[];
}

interface Proposals {
  verdict: Block[];
  offers: { title: string; details: string[]; needs: number[]; edits: Edit[] }[];
}

/** The last proposals. They outlast a look at a rule or an alternative. */
const proposed = signal<(Proposals & { files: Files; question: Question; refused: number[] }) | null>(null);

export function Fitting() {
  const columns = useSteady<string[]>("fitting/columns", files.value.table ? {} : null);
  const [observed, setObserved] = remembered("observed column", "");
  const [group, setGroup] = remembered("group column", "");
  if (!files.value.table) return <p class="quiet">Open a table that has a column of observed classes.</p>;
  return (
    <Await answer={columns} label="Reading the table">
      {(names) => {
        const [seen, by] = [observed, group].map((name) => (names.includes(name) ? name : ""));
        const options = names.map((name): [string, string] => [name, name]);
        const question = { observed: seen!, goal: goal.value ?? null, group: by || null };
        return (
          <>
            <div class="row">
              <Field label="Observed classes">
                <Select value={seen!} options={[["", "Choose a column"], ...options]} onChange={setObserved} />
              </Field>
              <Field label="Rows grouped by">
                <Select value={by!} options={[["", "Nothing"], ...options]} onChange={setGroup} />
              </Field>
            </div>
            {seen ? <Checked question={question} /> : <p class="quiet">Which column says what was observed?</p>}
          </>
        );
      }}
    </Await>
  );
}

function Checked({ question }: { question: Question }) {
  const answer = useSteady<Agreement>("fitting/agreement", question);
  const [cell, setCell] = useState<number[]>();
  return (
    <>
      <Await answer={answer} label="Comparing">
        {({ above, confusion }) => (
          <>
            <Document blocks={above} />
            <h3>{confusion.title}</h3>
            <Table label="Confusion table" head={confusion.header}>
              {confusion.rows.map(([name, ...counts], seen) => (
                <tr>
                  <th scope="row">{name as string}</th>
                  {counts.map((count, given) => (
                    <td>
                      {typeof count === "string" || count.tone === "quiet" ? (
                        <span class="quiet">0</span>
                      ) : (
                        <button
                          type="button"
                          class={`tag ${count.tone}`}
                          aria-label={`${count.text}: observed ${name}, model ${confusion.header[given + 1]}`}
                          aria-pressed={same(cell, [seen, given])}
                          onClick={() => setCell(same(cell, [seen, given]) ? undefined : [seen, given])}
                        >
                          {count.text}
                        </button>
                      )}
                    </td>
                  ))}
                </tr>
              ))}
            </Table>
            {cell?.every((place) => place < confusion.rows.length) && (
              <Behind key={String(cell)} question={question} cell={cell} />
            )}
          </>
        )}
      </Await>
      <Proposing question={question} />
      <div class="stack suspects">{answer.data && <Document blocks={answer.data.below} onPick={pick} />}</div>
    </>
  );
}

function Behind({ question: { observed, goal }, cell }: { question: Question; cell: number[] }) {
  const answer = useSteady<{ title: string; names: string[] }>("fitting/rows", { observed, goal, cell });
  const [wanted, setStart] = useState(0);
  return (
    <Await answer={answer} label="Finding the rows">
      {({ title, names }) => {
        const start = wanted < names.length ? wanted : 0;
        return (
          <section id="behind" class="stack" aria-label={title}>
            <h3>{title}</h3>
            <p class="row">
              {names.slice(start, start + PAGE).map((name) => (
                <button type="button" class="link" onClick={() => showAlternative(name)}>
                  {name}
                </button>
              ))}
            </p>
            {names.length > PAGE && <Pager start={start} size={PAGE} total={names.length} onChange={setStart} />}
          </section>
        );
      }}
    </Await>
  );
}

function Proposing({ question }: { question: Question }) {
  const [frozen, setFrozen] = remembered<string[]>("frozen attributes", []);
  const [scratch, setScratch] = useState(false);
  const aggregates = [...attributes.value.values()].filter((own) => own.arguments.length).map((own) => own.attribute);
  const freeze = frozen.filter((name) => aggregates.includes(name));
  const propose = () =>
    inTurn("Fitting the model", async (sending) => {
      const found = await ask<Proposals>("fitting/proposals", { ...question, freeze, scratch }, sending);
      proposed.value = { ...found, files: sending.files!, question, refused: [] };
    });
  const last = proposed.value;
  const current =
    last && same(last.question, question) && same({ ...last.files, model: files.value.model }, files.value);
  return (
    <section id="proposals" class="stack" aria-label="Proposed edits">
      <div class="row">
        <button type="button" class="primary" onClick={propose}>
          Propose edits
        </button>
        <Check checked={scratch} onChange={setScratch}>
          Learn every table from scratch
        </Check>
      </div>
      <details>
        <summary>Attributes to keep as they are{freeze.length ? `: ${freeze.length}` : ""}</summary>
        <div class="row">
          {aggregates.map((name) => (
            <Check
              checked={freeze.includes(name)}
              onChange={(kept) => setFrozen(kept ? [...freeze, name] : freeze.filter((other) => other !== name))}
            >
              {name}
            </Check>
          ))}
        </div>
      </details>
      {current && <Offers />}
    </section>
  );
}

/** Whether an offer is accepted is read from the model, so that Undo takes it back. */
function Offers() {
  const last = proposed.value!;
  const { verdict, offers, refused } = last;
  const answer = useAnswer<boolean[] | null>("fitting/made", {
    since: last.files.model,
    offers: offers.map((offer) => offer.edits),
  });
  if (answer.error || answer.data === null) {
    return <p class="quiet">The model has other edits now. Ask for proposals again.</p>;
  }
  const made = answer.data ?? [];
  const busy = answer.stale || pending.value > 0;
  const refuse = (places: number[]) => (proposed.value = { ...last, refused: places });
  return (
    <>
      <Document blocks={verdict} />
      <ol class="stack offers" aria-busy={busy}>
        {offers.map(({ title, details, needs, edits }, place) => (
          <li>
            <b>{title}</b>
            {details.map((text) => (
              <p class="quiet">{text}</p>
            ))}
            <div class="row">
              {made[place] ? (
                <span class="tag good">Accepted</span>
              ) : refused.includes(place) ? (
                <>
                  <span class="tag">Refused</span>
                  <button type="button" class="link" onClick={() => refuse(refused.filter((own) => own !== place))}>
                    Reconsider
                  </button>
                </>
              ) : (
                <>
                  <button type="button" disabled={busy || !needs.every((own) => made[own])} onClick={() => edit(edits)}>
                    Accept
                  </button>
                  <button type="button" onClick={() => refuse([...refused, place])}>
                    Refuse
                  </button>
                </>
              )}
            </div>
          </li>
        ))}
      </ol>
    </>
  );
}
