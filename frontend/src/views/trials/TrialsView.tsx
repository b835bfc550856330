import { useState } from "preact/hooks";
import { ask } from "../../api";
import { exportFile, perform, useAnswer } from "../../asking";
import { close } from "../../files";
import { Chart } from "../../parts/Chart";
import { IconButton, Menu, NumberField, Tabs } from "../../parts/controls";
import { Await, Bar, Problem, Table } from "../../parts/feedback";
import { opened, remembered } from "../../store";
import { count, whole } from "../../text";
import { Start } from "./Start";
import { HANDED, SAVED, unsavedTrials, useForm, type Advised, type Contents, type Handed } from "./state";
import { TermsForm, termsOf } from "./TermsForm";

const MODES = ["Buy all at once", "One step at a time"] as const;
const MOST_LISTED = 100;

export function TrialsView() {
  const name = opened.value!.files.observations;
  const { data, error } = useAnswer<Contents>("trials/contents", name ? {} : null);
  if (!name) return <Start />;
  if (error) return <Problem text={error} />;
  return data ? <Trials name={name} contents={data} /> : null;
}

function Trials({ name, contents }: { name: string; contents: Contents }) {
  const [form] = useForm();
  const [handed, setHanded] = remembered(HANDED, contents.outstanding);
  const [, setSaved] = remembered(SAVED, contents.outstanding);
  const [mode, setMode] = remembered<(typeof MODES)[number]>(
    "observations mode",
    MODES[contents.outstanding.length || !(contents.results || contents.beliefs) ? 1 : 0],
  );
  const { terms, missing } = termsOf(form, contents.names);
  const results = contents.results + handed.filter(({ outcome }) => outcome !== null).length;

  async function saveAs(format: string) {
    if (await exportFile("Saving the campaign", "trials/file", { handed, format })) setSaved(handed);
  }

  return (
    <div class="page stack">
      <div class="row spread heading">
        <h2 class="title">
          {name}{" "}
          <small>
            {count(contents.names.length, "alternative")} ·{" "}
            {contents.beliefs ? "stated beliefs" : count(results, "result")}
          </small>
        </h2>
        <div class="row">
          {unsavedTrials() && <span class="tag warning">unsaved trials</span>}
          {!contents.beliefs && (
            <Menu label="Save" icon="download">
              <button type="button" onClick={() => saveAs("xlsx")}>
                All results and open trials <small>Excel</small>
              </button>
              <button type="button" onClick={() => saveAs("csv")}>
                All results and open trials <small>CSV</small>
              </button>
            </Menu>
          )}
          <button type="button" onClick={() => close("observations")}>
            Start afresh
          </button>
        </div>
      </div>
      {contents.notes.map((note) => (
        <p class="note warning">{note}</p>
      ))}
      <div class="trials">
        <TermsForm contents={contents} />
        <section class="card insights" aria-label="Advice">
          <Tabs label="How to buy" names={MODES} current={mode} onChange={(chosen) => setMode(chosen)} />
          <div class="padded stack">
            {!terms ? (
              <p class="note">To get advice, say {new Intl.ListFormat("en-GB").format(missing)}.</p>
            ) : mode === "Buy all at once" ? (
              <OneShot terms={terms} handed={handed} />
            ) : (
              <Campaign terms={terms} handed={handed} setHanded={setHanded} outcome={contents.outcome} />
            )}
          </div>
        </section>
      </div>
    </div>
  );
}

function OneShot({ terms, handed }: { terms: object; handed: Handed[] }) {
  const answer = useAnswer<Advised>("trials/plan", { terms, handed });
  return (
    <Await answer={answer} label="Planning">
      {(advised) => (
        <>
          <Summary advised={advised} />
          {handed.length > 0 && (
            <p class="note">
              This plan uses every result so far. It counts the uses, the budget and the most trials afresh.
            </p>
          )}
          <Beliefs advised={advised} />
        </>
      )}
    </Await>
  );
}

function Campaign(props: { terms: object; handed: Handed[]; setHanded(next: Handed[]): void; outcome: string }) {
  const { terms, handed, setHanded } = props;
  const answer = useAnswer<Advised>("trials/campaign", { terms, handed });
  const [batch, setBatch] = useState(1);
  const [asking, setAsking] = useState(false);
  const ready = !answer.stale && !asking && !!answer.data?.more;

  async function handOut() {
    if (!ready) return;
    setAsking(true);
    await perform("Choosing trials", async (sending) => {
      const fresh = await ask<Handed[]>("trials/next", { terms, handed, count: batch }, sending);
      // A result may have been entered meanwhile.
      setHanded([...remembered(HANDED, handed)[0], ...fresh]);
    });
    setAsking(false);
  }

  return (
    <>
      <Await answer={answer} label="Weighing the results">
        {(advised) => <Summary advised={advised} />}
      </Await>
      <div class="row">
        <button type="button" class="primary" aria-disabled={!ready} onClick={handOut}>
          {batch === 1 ? "Get the next trial" : `Get the next ${whole(batch)} trials`}
        </button>
        <label class="check">
          <NumberField kind="count" value={batch} onChange={(given) => setBatch(given || 1)} /> at a time
        </label>
      </div>
      {handed.length > 0 && (
        <Table label="Trials handed out" head={["Try", "On instance", props.outcome, "State"]}>
          {handed.map((trial, at) => {
            const which = `${trial.alternative} on ${trial.instance ?? "no instance"}`;
            return (
              <tr key={`${at} ${which}`}>
                <th scope="row">{trial.alternative}</th>
                <td>{trial.instance}</td>
                <td>
                  <NumberField
                    kind="signed"
                    label={`Result of ${which}`}
                    value={trial.outcome ?? undefined}
                    onChange={(outcome) => setHanded(handed.with(at, { ...trial, outcome: outcome ?? null }))}
                  />
                </td>
                <td>
                  {trial.outcome === null ? (
                    <span class="chip warning">
                      awaits its result
                      <IconButton
                        icon="close"
                        label={`Give back ${which}`}
                        onClick={() => setHanded(handed.toSpliced(at, 1))}
                      />
                    </span>
                  ) : (
                    <span class="tag good">recorded</span>
                  )}
                </td>
              </tr>
            );
          })}
        </Table>
      )}
      {answer.data && (
        <div class="answer stack" aria-busy={answer.stale}>
          <Beliefs advised={answer.data} />
        </div>
      )}
    </>
  );
}

function Summary({ advised: { summary, terms } }: { advised: Advised }) {
  return (
    <div class="summary" aria-live="polite">
      <h3 class="title">{summary[0]}</h3>
      <p>{summary.slice(1).join(" ")}</p>
      <p class="quiet">{terms}</p>
    </div>
  );
}

function Beliefs({ advised: { estimates, charts } }: { advised: Advised }) {
  if (!estimates.length) return null;
  const planned = estimates[0]!.trials !== undefined;
  const notable = estimates.toSorted(
    (one, other) => (other.trials ?? 0) - (one.trials ?? 0) || other.chance - one.chance,
  );
  const listed = notable.filter(({ trials }, at) => trials || at < MOST_LISTED);
  return (
    <>
      <Table
        label="Beliefs"
        head={[
          "Alternative",
          ...(planned ? ["Trials to buy"] : []),
          "Results",
          "Average",
          "Estimated mean",
          "Chance of being best",
        ]}
      >
        {listed.map((estimate) => (
          <tr>
            <th scope="row">{estimate.name}</th>
            {planned && <td>{estimate.trials ? <b>{whole(estimate.trials)}</b> : "0"}</td>}
            <td>{whole(estimate.results)}</td>
            <td>{estimate.average}</td>
            <td>{estimate.mean}</td>
            <td>
              <Bar share={estimate.chance}>{estimate.chance_text}</Bar>
            </td>
          </tr>
        ))}
      </Table>
      {listed.length < estimates.length && (
        <p class="quiet">And {whole(estimates.length - listed.length)} with lower chances.</p>
      )}
      <div class="halves charts">
        {charts.map((chart) => (
          <Chart specification={chart} />
        ))}
      </div>
    </>
  );
}
