import type { ComponentChildren } from "preact";
import { shortName } from "../../model";
import { Icon } from "../../parts/Icon";
import { Move } from "../../parts/Value";
import { count, exact, outcomeText } from "../../text";
import type { Change, Plan } from "../../types";

interface PlanCardProps {
  plan: Plan;
  title: ComponentChildren;
  badge?: ComponentChildren;
  selected?: boolean;
  onClick?(): void;
  /** The plan is meant to make things worse, so its steps down need no warning. */
  downward?: boolean;
  children?: ComponentChildren;
}

/** What to change, and the aggregates that this moves on the way up to the goal. */
export function PlanCard({ plan, title, badge, selected, onClick, downward, children }: PlanCardProps) {
  const direct = plan.changes.filter((change) => !change.actions).length;
  const short = (plan.effects ?? []).map(({ attribute }) => shortName(attribute));
  const distinct = (name: string) =>
    short.filter((other) => other === shortName(name)).length > 1 ? name : shortName(name);
  return (
    <article class={`plan ${selected ? "selected" : ""}`} onClick={onClick}>
      <header>
        <h3>{title}</h3>
        {badge}
      </header>
      <div class="offer">
        <p class="cost">
          <span>
            Cost <b>{exact(plan.cost)}</b>
          </span>
          <small>{count(direct + (plan.actions?.length ?? 0), "change")}</small>
        </p>
        {children}
      </div>
      {plan.actions?.map((action) => (
        <p class="action">
          <span class="tag">action</span> {action}
        </p>
      ))}
      <ol class="path">
        {plan.changes.map((change) => (
          <li class="change">
            <b>{change.attribute}</b>
            <Move change={change} />
            <Remarks change={change} downward={downward} />
          </li>
        ))}
        {plan.effects?.map((effect) => (
          <li class="effect">
            <span title={effect.attribute}>{distinct(effect.attribute)}</span>
            <span class="to">
              {effect.worsens && !downward && <Icon name="fall" label="Falls to" />} {outcomeText(effect.to)}
            </span>
          </li>
        ))}
      </ol>
    </article>
  );
}

function Remarks({ change, downward }: { change: Change; downward?: boolean }) {
  const remarks = [
    change.threshold !== change.to && change.threshold,
    change.worsens && !downward && (Array.isArray(change.from) ? "may be a step down" : "a step down"),
    change.actions && `by ${change.actions.join(" + ")}`,
  ].filter(Boolean);
  return remarks.length ? <small>{remarks.join(" · ")}</small> : null;
}
