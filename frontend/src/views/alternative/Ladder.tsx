import type { Listing } from "../../document";
import { useAnswer, type Answer } from "../../requests";
import { isOrdered, lacksTarget, tone, worstFirst } from "../../model";
import { Icon } from "../../parts/Icon";
import { entry, same } from "../../records";
import { amend } from "../../state/store";
import { outcomeText } from "../../text";
import type { Outcome, Place, Plan } from "../../types";
import { valueTarget } from "../QuestionBar";
import { nameText, type Question, type Advice, type Values } from "./state";

interface LadderProps {
  goal: Place;
  question: Question;
  values: Values | undefined;
  advice: Answer<Advice>;
  plan: Plan | undefined;
}

const holds = (outcome: Outcome | undefined, name: string) => [outcome].flat().includes(name);

/** The goal's scale: where the alternative stands, what each other value would cost, and a way to aim at it. */
export function Ladder({ goal, question, values, advice, plan }: LadderProps) {
  const levels = useAnswer<{ levels: Listing; downward: boolean }>(
    "alternative/levels",
    advice.stale || !advice.data ? null : question,
  );
  const priced = advice.data && !lacksTarget.value ? levels.data : undefined;
  const now = entry(values?.now, goal.attribute);
  const original = entry(values?.original, goal.attribute);
  const ranked = worstFirst(goal);
  const among = (outcome: Outcome | undefined) => ranked.flatMap(({ name }, at) => (holds(outcome, name) ? at : []));
  // Each cost is that of being sure of a value, in the direction of the target. A click asks for just that.
  const downward = !!priced?.downward;
  const [today, after] = [among(now), among(plan?.outcome)];
  const aimsDown = (at: number) => isOrdered(goal) && (downward ? at < today.at(-1)! : at < today[0]!);
  const sure = after.length > 1 && !isOrdered(goal) ? undefined : after.at(downward ? -1 : 0);

  function caption(name: string): string {
    if (now === name) return "now";
    const cost = priced?.levels.entries.find((level) => level.name === name)?.text;
    return [holds(now, name) && "maybe now", cost].filter(Boolean).join(", ");
  }

  return (
    <>
      <div class="headline" aria-live="polite">
        {values && now !== undefined && (
          <>
            <p class="quiet">{goal.attribute}</p>
            <h2 class="title">
              {nameText(values.name)} is <b>{outcomeText(now)}</b>
              {!same(now, original) && <small> with your changes, and {outcomeText(original ?? null)} without</small>}
            </h2>
            {!values.name && (
              <p class="quiet">This is not a real alternative: each input starts in the middle of its scale.</p>
            )}
          </>
        )}
      </div>
      <div
        class="ladder"
        role="group"
        aria-label="Aim at a value"
        aria-busy={(advice.stale || levels.stale) && !!priced}
      >
        {ranked.map((value, at) => {
          const reached = at === sure && now !== value.name;
          return (
            <button
              type="button"
              class={`${tone(goal, value)} ${holds(now, value.name) ? "now" : ""} ${reached ? "aimed" : ""}`}
              title={`Aim at ${value.name}`}
              onClick={() => amend(valueTarget(value.name, aimsDown(at)))}
            >
              <b>{value.name}</b>
              <small>
                {reached && (
                  <Icon name="arrow" label={after.length > 1 ? "The plan is sure of this" : "The plan's outcome"} />
                )}{" "}
                {caption(value.name)}
              </small>
            </button>
          );
        })}
      </div>
    </>
  );
}
