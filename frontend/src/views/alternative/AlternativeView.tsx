import { useState } from "preact/hooks";
import { exportFile, useAnswer } from "../../asking";
import { attributes, goal as chosenGoal, lacksTarget } from "../../model";
import { IconButton, Menu } from "../../parts/controls";
import { Problem } from "../../parts/feedback";
import { Icon } from "../../parts/Icon";
import { alternative, edits, scenario, setEdits, showAlternative, work } from "../../store";
import { NoGoal, NoTarget, QuestionBar } from "../QuestionBar";
import { ReportItems } from "../ReportItems";
import { nameText, PLANS, type Asked, type Planned, type Values } from "./asked";
import { InputTree } from "./InputTree";
import { Insights } from "./Insights";
import { Ladder } from "./Ladder";
import { Picker } from "./Picker";
import { Plans } from "./Plans";

export function AlternativeView() {
  const goal = attributes.value.get(chosenGoal.value ?? "");
  const asked: Asked = { alternative: { name: alternative.value, edits: edits.value }, scenario: scenario.value };
  const ready = goal?.kind === "aggregate" && goal.evaluable;
  const aimed = ready && !lacksTarget.value;
  const values = useAnswer<Values>(
    "alternative/values",
    ready ? { alternative: asked.alternative, goal: goal.attribute } : null,
  );
  const planned = useAnswer<Planned>("alternative/plans", aimed ? { ...asked, count: PLANS } : null);
  const waiting = aimed && planned.stale;
  const [picking, setPicking] = useState(false);

  // The choice of a plan ends with the answer that it belongs to.
  const [choice, setChoice] = useState<{ among?: Planned; at: number }>({ at: 0 });
  const advice = aimed ? planned.data?.advice : undefined;
  const plans = advice ? [...advice.plans, ...(advice.might ? [advice.might] : [])] : [];
  const selected = plans[choice.among === planned.data ? choice.at : 0];

  const step = (name: string | null | undefined) => ({ disabled: !name, onClick: () => showAlternative(name!) });
  const chooser = (
    <div class="field">
      <span id="alternative-label">Alternative</span>
      <div class="joined">
        <button
          type="button"
          id="alternative"
          class="chooser"
          aria-labelledby="alternative-label alternative"
          aria-haspopup="dialog"
          onClick={() => setPicking(true)}
        >
          <span>{nameText(alternative.value)}</span> <Icon name="down" />
        </button>
        <IconButton icon="left" label="Previous alternative" {...step(values.data?.previous)} />
        <IconButton icon="right" label="Next alternative" {...step(values.data?.next)} />
      </div>
    </div>
  );

  return (
    <>
      <QuestionBar before={chooser}>{ready && <Exports asked={asked} />}</QuestionBar>
      {picking && <Picker title="Choose an alternative" onPick={showAlternative} onClose={() => setPicking(false)} />}
      {!ready && <NoGoal />}
      {values.error && (
        <Problem text={values.error}>
          {Object.keys(edits.value).length > 0 && (
            <button type="button" onClick={() => setEdits({})}>
              Drop my changes
            </button>
          )}
        </Problem>
      )}
      {ready && !values.error && (
        <div class="split alternative">
          <div class="pane results">
            <section class="card padded stack" aria-label="Outcome and plans">
              <Ladder goal={goal} asked={asked} values={values.data} planned={planned} plan={selected} />
              {aimed ? (
                <Plans
                  asked={asked}
                  planned={planned}
                  selected={selected}
                  onSelect={(plan) => setChoice({ among: planned.data, at: plans.indexOf(plan) })}
                />
              ) : (
                <NoTarget />
              )}
            </section>
            <Insights asked={asked} goal={goal.attribute} waiting={waiting} plan={selected} />
          </div>
          <InputTree goal={goal.attribute} values={values} plan={selected} stale={waiting} />
        </div>
      )}
    </>
  );
}

function Exports({ asked }: { asked: Asked }) {
  const changed = Object.entries(work.value.draft.edits).map(([name, own]) => ({ name, edits: own }));
  const saveAs = (format: string) =>
    exportFile("Saving the changes", "alternative/file", { alternatives: changed, format });
  return (
    <Menu label="Export" icon="download">
      <ReportItems label="Report on this alternative" name="report/alternative" fields={asked} />
      <hr />
      <button type="button" disabled={!changed.length} onClick={() => saveAs("xlsx")}>
        Changed alternatives <small>Excel</small>
      </button>
      <button type="button" disabled={!changed.length} onClick={() => saveAs("dxi")}>
        A copy of the model with them <small>.dxi</small>
      </button>
    </Menu>
  );
}
