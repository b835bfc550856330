import { useState } from "preact/hooks";
import { ask } from "../../api";
import { exportFile, perform, useAnswer } from "../../requests";
import { close } from "../../files";
import type { Block } from "../../document";
import { AwaitDocument, Document } from "../../parts/Document";
import { IconButton, Menu, NumberField, Tabs } from "../../parts/controls";
import { Await, Problem, Table } from "../../parts/feedback";
import { opened, remembered } from "../../store";
import { count, whole } from "../../text";
import { Start } from "./Start";
import { HANDED, SAVED, unsavedTrials, useForm, type Contents, type Handed } from "./state";
import { TermsForm, termsOf } from "./TermsForm";

const MODES = ["Buy all at once", "One step at a time"] as const;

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
  const answer = useAnswer<Block[]>("trials/plan", { terms, handed });
  return (
    <>
      {handed.length > 0 && (
        <p class="note">
          This plan uses every result so far. It counts the uses, the budget and the most trials afresh.
        </p>
      )}
      <AwaitDocument answer={answer} label="Planning" />
    </>
  );
}

function Campaign(props: { terms: object; handed: Handed[]; setHanded(next: Handed[]): void; outcome: string }) {
  const { terms, handed, setHanded } = props;
  const answer = useAnswer<{ document: Block[]; more: boolean }>("trials/campaign", { terms, handed });
  // The page's own list, where results are typed, stands in for the document's.
  const blocks = answer.data?.document ?? [];
  const list = blocks.findIndex((block) => block.kind === "Section" && block.anchor === "outstanding");
  const [batch, setBatch] = useState(1);
  const [choosing, setChoosing] = useState(false);
  const ready = !answer.stale && !choosing && !!answer.data?.more;

  async function handOut() {
    if (!ready) return;
    setChoosing(true);
    await perform("Choosing trials", async (sending) => {
      const fresh = await ask<Handed[]>("trials/hand-out", { terms, handed, count: batch }, sending);
      // A result may have been entered meanwhile.
      setHanded([...remembered(HANDED, handed)[0], ...fresh]);
    });
    setChoosing(false);
  }

  return (
    <>
      <Await answer={answer} label="Weighing the results">
        {() => <Document blocks={blocks.slice(0, list)} />}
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
          <Document blocks={blocks.slice(list + 1)} />
        </div>
      )}
    </>
  );
}
