import { ask, Refusal } from "../../api";
import type { Block } from "../../document";
import { AwaitDocument, Document } from "../../parts/Document";
import { Menu, NumberField, Tabs } from "../../parts/controls";
import { Await, Problem } from "../../parts/feedback";
import { same } from "../../records";
import { exportFile, inTurn, useAnswer } from "../../requests";
import { close } from "../../state/files";
import { draft, files, notice, remembered, revise } from "../../state/store";
import { count, whole } from "../../text";
import type { Handed } from "../../types";
import { AllResults, HandedTrials } from "./Results";
import { Start } from "./Start";
import { entered, situation, type Contents } from "./state";
import { termsOf } from "./terms";
import { TermsForm } from "./TermsForm";

const MODES = ["Buy all at once", "One step at a time", "Results"] as const;

export function TrialsView() {
  const name = files.value.observations?.name;
  const { data, error } = useAnswer<Contents>("trials/contents", name ? {} : null);
  if (!name) return <Start />;
  if (error) return <Problem text={error} />;
  return data ? <Trials name={name} contents={data} /> : null;
}

function Trials({ name, contents }: { name: string; contents: Contents }) {
  const [mode, setMode] = remembered<(typeof MODES)[number]>(
    "observations mode",
    MODES[contents.outstanding.length || !(contents.results || contents.beliefs) ? 1 : 0],
  );
  const { missing } = termsOf(draft.value.terms, contents.names);
  const { handed, corrected } = entered(contents);
  const deleted = Object.values(corrected).filter((outcome) => outcome === null).length;
  const results = contents.results - deleted + handed.filter(({ outcome }) => outcome !== null).length;
  const saveAs = (format: string) => exportFile("Saving the campaign", "trials/file", { ...entered(contents), format });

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
            {mode === "Results" ? (
              <AllResults contents={contents} />
            ) : missing.length ? (
              <p class="note">To get advice, say {new Intl.ListFormat("en-GB").format(missing)}.</p>
            ) : mode === "Buy all at once" ? (
              <OneShot contents={contents} />
            ) : (
              <Campaign contents={contents} />
            )}
          </div>
        </section>
      </div>
    </div>
  );
}

function OneShot({ contents }: { contents: Contents }) {
  const answer = useAnswer<Block[]>("trials/plan", situation(contents));
  return (
    <>
      {entered(contents).handed.length > 0 && (
        <p class="note">
          This plan uses every result so far. It counts the uses, the budget and the most trials afresh.
        </p>
      )}
      <AwaitDocument answer={answer} label="Planning" />
    </>
  );
}

const batchSize = () => remembered("observations batch", 1);

/** Hands out trials that follow from every result, also from one that is entered while they are being chosen. */
function handOut(contents: Contents) {
  const table = files.value.observations;
  return inTurn("Choosing trials", async (sending) => {
    for (;;) {
      const asked = situation(contents);
      if (!asked || !same(table, files.value.observations)) throw new Refusal("No trial was handed out. Ask again.");
      const fresh = await ask<Handed[]>("trials/hand-out", { ...asked, count: batchSize()[0] }, sending);
      if (!same([asked, table], [situation(contents), files.value.observations])) continue;
      if (fresh.length) revise({ handed: [...asked.handed, ...fresh] });
      else notice.value = { text: "No trial was handed out: with these results, none is advised.", tone: "warning" };
      return;
    }
  });
}

function Campaign({ contents }: { contents: Contents }) {
  const answer = useAnswer<{ document: Block[]; more: boolean }>("trials/campaign", situation(contents));
  // The page's own list, where results are typed, stands in for the document's.
  const blocks = answer.data?.document ?? [];
  const list = blocks.findIndex((block) => block.kind === "Section" && block.anchor === "outstanding");
  const [batch, setBatch] = batchSize();

  return (
    <>
      <Await answer={answer} label="Weighing the results">
        {() => <Document blocks={blocks.slice(0, list)} />}
      </Await>
      <div class="row">
        {/* It is never disabled: the result that is being typed may make another trial worth its price. */}
        <button
          type="button"
          class={answer.data?.more === false ? undefined : "primary"}
          onClick={() => handOut(contents)}
        >
          {batch === 1 ? "Get the next trial" : `Get the next ${whole(batch)} trials`}
        </button>
        <label class="check">
          <NumberField kind="count" value={batch} onChange={(given) => setBatch(given || 1)} /> at a time
        </label>
      </div>
      <HandedTrials contents={contents} />
      {answer.data && (
        <div class="answer stack" aria-busy={answer.stale}>
          <Document blocks={blocks.slice(list + 1)} />
        </div>
      )}
    </>
  );
}
