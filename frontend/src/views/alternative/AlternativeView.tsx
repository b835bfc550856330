import { useState } from "preact/hooks";
import { ask } from "../../api";
import { plansIn } from "../../document";
import { exportFile, inTurn, useAnswer } from "../../requests";
import { attributes, goal as chosenGoal, lacksTarget } from "../../model";
import { IconButton, Menu } from "../../parts/controls";
import { Problem } from "../../parts/feedback";
import { Icon } from "../../parts/Icon";
import { asideText } from "../../state/files";
import { alternative, draft, edits, revise, scenario, setEdits, showAlternative } from "../../state/store";
import { NoGoal, NoTarget, QuestionBar } from "../QuestionBar";
import { ReportItems } from "../ReportItems";
import { nameText, PLANS, type Question, type Advice, type Values } from "./state";
import { InputTree } from "./InputTree";
import { Insights } from "./Insights";
import { Ladder } from "./Ladder";
import { Picker } from "./Picker";
import { Plans } from "./Plans";

export function AlternativeView() {
  const goal = attributes.value.get(chosenGoal.value ?? "");
  const question: Question = { alternative: { name: alternative.value, edits: edits.value }, scenario: scenario.value };
  const ready = goal?.kind === "aggregate" && goal.evaluable;
  const aimed = ready && !lacksTarget.value;
  const values = useAnswer<Values>(
    "alternative/values",
    ready ? { alternative: question.alternative, goal: goal.attribute } : null,
  );
  const advice = useAnswer<Advice>("alternative/plans", aimed ? { ...question, count: PLANS } : null);
  const waiting = aimed && advice.stale;
  const [picking, setPicking] = useState(false);

  // The choice of a plan ends with the answer that it belongs to.
  const [choice, setChoice] = useState<{ among?: Advice; at: number }>({ at: 0 });
  const plans = aimed && advice.data ? plansIn(advice.data.document) : [];
  const selected = plans[choice.among === advice.data ? choice.at : 0];

  // Clicks that come faster than the answers each move one row on.
  const step = (by: 1 | -1, more: boolean | undefined) => ({
    disabled: !more,
    onClick: () =>
      inTurn("Moving on", async (sending) => {
        const known = values.data?.name === alternative.value ? values.data : undefined;
        const { previous, next } =
          known ?? (await ask<Values>("alternative/neighbours", { name: alternative.value }, sending));
        const name = by > 0 ? next : previous;
        if (name) showAlternative(name);
      }),
  });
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
        <IconButton
          icon="left"
          label="Previous alternative"
          repeats
          {...step(-1, values.stale || !!values.data?.previous)}
        />
        <IconButton icon="right" label="Next alternative" repeats {...step(1, values.stale || !!values.data?.next)} />
      </div>
    </div>
  );

  return (
    <>
      <QuestionBar before={chooser}>{ready && <Exports question={question} />}</QuestionBar>
      {picking && <Picker title="Choose an alternative" onPick={showAlternative} onClose={() => setPicking(false)} />}
      {!ready && <NoGoal />}
      {draft.value.aside.length > 0 && (
        <div class="note warning aside">
          <p>{asideText(draft.value)}</p>
          <button type="button" onClick={() => revise({ aside: [] })}>
            Drop them
          </button>
        </div>
      )}
      {values.error && (
        <Problem text={values.error}>
          {Object.keys(edits.value).length > 0 && (
            <button type="button" onClick={() => setEdits(alternative.value, {})}>
              Drop my changes
            </button>
          )}
        </Problem>
      )}
      {ready && !values.error && (
        <div class="split alternative">
          <div class="pane results">
            <section class="card padded stack" aria-label="Outcome and plans">
              <Ladder goal={goal} question={question} values={values.data} advice={advice} plan={selected} />
              {aimed ? (
                <Plans
                  question={question}
                  advice={advice}
                  selected={selected}
                  onSelect={(plan) => setChoice({ among: advice.data, at: plans.indexOf(plan) })}
                />
              ) : (
                <NoTarget />
              )}
            </section>
            <Insights question={question} goal={goal.attribute} waiting={waiting} plan={selected} />
          </div>
          <InputTree goal={goal.attribute} values={values} plan={selected} stale={waiting} />
        </div>
      )}
    </>
  );
}

function Exports({ question }: { question: Question }) {
  const changed = Object.entries(draft.value.edits).map(([name, own]) => ({ name, edits: own }));
  const saveAs = (format: string) =>
    exportFile("Saving the changes", "alternative/file", { alternatives: changed, format });
  return (
    <Menu label="Export" icon="download">
      <ReportItems label="Report on this alternative" name="alternative/report" fields={question} />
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
