/** The analyses under the plans. Only the one in view is asked for, and only once the plans are there. */
import { Tabs } from "../../parts/controls";
import { remembered } from "../../store";
import type { Plan } from "../../types";
import { Compare, PlusMinus, Points } from "./analyses";
import type { Asked } from "./asked";
import { Choices, Margin, Measure, Why } from "./reasons";

export interface InsightProps {
  asked: Asked;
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
