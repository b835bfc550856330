/** The analyses under the plans. Only the one in view is asked for, and only once the plans are there. */
import { useState } from "preact/hooks";
import type { Block } from "../../document";
import { Check, Field, NumberField, Tabs } from "../../parts/controls";
import { AwaitDocument, Document } from "../../parts/Document";
import { Await } from "../../parts/feedback";
import { useAnswer } from "../../requests";
import { adjust, draft, editsOf, remembered } from "../../state/store";
import type { Plan } from "../../types";
import { Picker } from "./Picker";
import { applying, nameText, PLANS, type Advice, type Question } from "./state";

interface InsightProps {
  question: Question;
  goal: string;
  /** Whether the plans are still being found. */
  waiting: boolean;
  plan: Plan | undefined;
}

const INSIGHTS = {
  "Plus-minus": PlusMinus,
  "Weak points": Points,
  Why,
  Choices,
  Margin,
  "Measure next": Measure,
  Compare,
};
type Name = keyof typeof INSIGHTS;

export function Insights(props: InsightProps) {
  const [name, setName] = remembered<Name>("insight", "Plus-minus");
  const Insight = INSIGHTS[name];
  return (
    <section class="card insights" aria-label="Analyses">
      <Tabs label="Analyses" names={Object.keys(INSIGHTS) as Name[]} current={name} onChange={setName} />
      <div class="padded stack">
        <Insight {...props} />
      </div>
    </section>
  );
}

function PlusMinus({ question: { alternative }, goal, waiting }: InsightProps) {
  const [everything, setEverything] = useState(false);
  const answer = useAnswer<Block[]>("insights/plus-minus", waiting ? null : { alternative, goal, everything });
  return (
    <>
      <div class="row spread">
        <p>What changing one input alone does, whatever the limits.</p>
        <Check checked={everything} onChange={setEverything}>
          Show every change
        </Check>
      </div>
      <AwaitDocument answer={answer} label="Trying each input" />
    </>
  );
}

function Points({ question: { alternative }, goal, waiting }: InsightProps) {
  const answer = useAnswer<Block[]>("insights/points", waiting ? null : { alternative, goal });
  return <AwaitDocument answer={answer} label="Finding weak points" />;
}

function Why({ question, goal, waiting, plan }: InsightProps) {
  const rules = useAnswer<Block[]>("insights/rules", waiting || !plan ? null : { ...question, plan });
  const settled = useAnswer<Block[]>("insights/settled", waiting ? null : { alternative: question.alternative, goal });
  return (
    <>
      {plan && (
        <>
          <p class="quiet">For the selected plan.</p>
          <AwaitDocument answer={rules} label="Finding the rules" />
        </>
      )}
      <AwaitDocument answer={settled} label="Finding the fewest inputs that settle today's outcome" />
    </>
  );
}

function Choices({ question, waiting }: InsightProps) {
  const [budget, setBudget] = remembered<number | null>("model budget", null);
  const answer = useAnswer<Block[]>("insights/choices", waiting ? null : { ...question, budget });
  return (
    <>
      <Field label="The best that a budget buys">
        <NumberField
          placeholder="budget"
          value={budget ?? undefined}
          onChange={(amount) => setBudget(amount ?? null)}
        />
      </Field>
      <AwaitDocument answer={answer} label="Laying out the choices" onApply={applying(answer)} />
    </>
  );
}

function Margin({ question, waiting }: InsightProps) {
  const answer = useAnswer<Advice>("alternative/plans", waiting ? null : { ...question, count: PLANS, margin: true });
  return (
    <Await answer={answer} label="Finding the margin">
      {({ document }) => <Document blocks={document} />}
    </Await>
  );
}

function Measure({ question, waiting }: InsightProps) {
  const answer = useAnswer<Block[]>("insights/measure", waiting ? null : question);
  return (
    <>
      <p class="quiet">
        What finding out each input marked “unknown” in the tree is worth, the best for its price first.
      </p>
      <AwaitDocument answer={answer} label="Weighing the unknowns" />
    </>
  );
}

function Compare({ question: { alternative }, goal, waiting }: InsightProps) {
  const other = draft.value.compared;
  const setOther = (compared: string | null) => adjust({ compared });
  const [picking, setPicking] = useState(false);
  const itself = other === null || other === alternative.name;
  const base = itself ? { name: alternative.name, edits: {} } : { name: other, edits: editsOf(other) };
  const answer = useAnswer<Block[]>("insights/compare", waiting ? null : { base, alternative, goal });
  return (
    <>
      <div class="row spread">
        <p>Against {itself ? "itself without your changes" : nameText(base.name)}.</p>
        <div class="row">
          {!itself && (
            <button type="button" class="plain" onClick={() => setOther(null)}>
              Against itself
            </button>
          )}
          <button type="button" onClick={() => setPicking(true)}>
            Compare with another…
          </button>
        </div>
      </div>
      {picking && <Picker title="Compare with" onPick={setOther} onClose={() => setPicking(false)} />}
      <AwaitDocument answer={answer} label="Comparing" />
    </>
  );
}
