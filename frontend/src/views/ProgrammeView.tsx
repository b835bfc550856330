/** One budget across the table, with a slider. */
import type { Block } from "../document";
import { attributes, goal as chosenGoal, lacksTarget } from "../model";
import { Field, Menu, NumberField, Select } from "../parts/controls";
import { Document } from "../parts/Document";
import { Await } from "../parts/feedback";
import { exportFile, useAnswer } from "../requests";
import { opened, remembered, scenario } from "../state/store";
import { NoTable } from "./PortfolioView";
import { NoGoal, NoTarget, QuestionBar } from "./QuestionBar";
import { ReportItems } from "./ReportItems";

const SLIDER_STEPS = 200;

/** Shares are in per cent. */
interface Asking {
  size?: string;
  by?: string;
  cap?: number;
  min_share?: number;
  max_share?: number;
  offer?: number;
  share?: number;
}

interface Outlook {
  most: number;
  document: Block[];
}

interface Chosen {
  budget: number;
  summary: Block[];
  details: Block[];
}

export function ProgrammeView() {
  const goal = attributes.value.get(chosenGoal.value ?? "");
  if (!opened.value!.rows) return <NoTable />;
  const ready = goal?.kind === "aggregate" && goal.evaluable;
  if (ready && !lacksTarget.value) return <Programme />;
  return (
    <>
      <QuestionBar />
      {ready ? <NoTarget /> : <NoGoal />}
    </>
  );
}

function Programme() {
  const [{ asking: entered, budget: wanted }, remember] = remembered<{ asking: Asking; budget?: number }>(
    "model table programme",
    { asking: {} },
  );
  const shares = !!entered.by && entered.share === undefined;
  const offers = !!scenario.value.action?.length;
  const asking: Asking = {
    ...entered,
    ...(shares ? {} : { min_share: undefined, max_share: undefined }),
    ...(offers ? {} : { offer: undefined }),
  };
  const columns = useAnswer<string[]>("programme/columns", {}).data ?? [];
  const outlook = useAnswer<Outlook>("programme/outlook", { scenario: scenario.value, asking });
  const most = outlook.data?.most ?? 0;
  const fields = { scenario: scenario.value, asking, budget: wanted ?? most / 4 };
  const chosen = useAnswer<Chosen>("programme/chosen", outlook.stale || !outlook.data ? null : fields);
  const budget = asking.share === undefined ? fields.budget : (chosen.data?.budget ?? 0);
  const ask = (changes: Asking) => remember({ asking: { ...entered, ...changes }, budget: wanted });
  const spend = (amount?: number) => remember({ asking: { ...entered, share: undefined }, budget: amount });

  const column = (key: "size" | "by", label: string) => (
    <Field label={label}>
      <Select
        value={asking[key] ?? ""}
        options={[["", "None"], ...columns.map((name): [string, string] => [name, name])]}
        onChange={(name) => ask({ [key]: name || undefined })}
      />
    </Field>
  );
  const number = (key: Exclude<keyof Asking, "size" | "by">, label: string) => (
    <Field label={label}>
      <NumberField
        kind={key === "offer" ? "count" : "amount"}
        value={asking[key]}
        onChange={(value) => ask({ [key]: value ?? undefined })}
      />
    </Field>
  );

  return (
    <>
      <QuestionBar>
        <Menu label="Export" icon="download">
          <button type="button" onClick={() => exportFile("Exporting the programme", "programme/file", fields)}>
            The programme <small>Excel</small>
          </button>
          <hr />
          <ReportItems label="Report on the programme" name="programme/report" fields={fields} />
        </Menu>
      </QuestionBar>
      <div class="page programme">
        <section class="card stack" aria-label="Terms">
          <div class="row">
            <Field label="Budget">
              <NumberField value={budget} onChange={(amount) => spend(amount ?? undefined)} />
            </Field>
            <input
              type="range"
              aria-label="Budget slider"
              max={most}
              step={most / SLIDER_STEPS || 1}
              value={budget}
              onInput={(event) => spend(event.currentTarget.valueAsNumber)}
            />
            {number("share", "Or bring this % to the target")}
          </div>
          <div class="row">
            {column("size", "Size")}
            {number("cap", "Most for one")}
            {column("by", "Groups")}
            {shares && number("min_share", "Least % for a group")}
            {shares && number("max_share", "Most % for a group")}
            {offers && number("offer", "Actions to offer")}
          </div>
        </section>
        <div class="beside">
          <section class="card" id="chosen" aria-label="Programme" hidden={!outlook.data}>
            <Await answer={chosen} label="Choosing">
              {({ summary }) => <Document blocks={summary} />}
            </Await>
          </section>
          <section class="card" aria-label="Curve">
            <Await answer={outlook} label="Finding plans">
              {({ document }) => <Document blocks={document} />}
            </Await>
            {asking.offer !== undefined && <p class="quiet">The curve is for the whole catalogue.</p>}
          </section>
        </div>
        {outlook.data && chosen.data && (
          <section class="card" id="recipients" aria-label="Who gets what" aria-busy={chosen.stale}>
            <Document blocks={chosen.data.details} />
          </section>
        )}
      </div>
    </>
  );
}
