import type { ComponentChildren } from "preact";
import { useAnswer, type Answer } from "../../asking";
import { Await } from "../../parts/feedback";
import { Icon } from "../../parts/Icon";
import { edits, setEdits, undo, work } from "../../store";
import { chance, exact, sentence, whole } from "../../text";
import type { Advice, Plan } from "../../types";
import type { Asked, Planned } from "./asked";
import { PlanCard } from "./PlanCard";

interface PlansProps {
  asked: Asked;
  planned: Answer<Planned>;
  selected: Plan | undefined;
  onSelect(plan: Plan): void;
}

export function applyPlan(plan: Plan): void {
  setEdits({ ...edits.value, ...Object.fromEntries(plan.changes.map(({ attribute, to }) => [attribute, to])) });
}

export function Plans({ asked, planned, selected, onSelect }: PlansProps) {
  function card(plan: Plan, title: string, badge: ComponentChildren) {
    return (
      <PlanCard
        plan={plan}
        selected={plan === selected}
        onClick={() => onSelect(plan)}
        badge={badge}
        title={
          <label class="check">
            <input type="radio" name="plan" checked={plan === selected} onChange={() => onSelect(plan)} /> {title}
          </label>
        }
      >
        <button
          type="button"
          class={plan === selected ? "primary" : undefined}
          aria-label={`Apply ${title}`}
          onClick={() => planned.stale || applyPlan(plan)}
        >
          Apply
        </button>
      </PlanCard>
    );
  }

  const remedy = work.value.past.length > 0 && (
    <button type="button" onClick={undo}>
      Undo that
    </button>
  );
  return (
    <div id="plans" class="stack">
      <Await answer={planned} label="Finding plans" remedy={remedy}>
        {({ advice, standing, target, priced }) => (
          <>
            <Verdict advice={advice} standing={standing} target={target} />
            {standing === "blocked" && <Obstacles asked={planned.stale ? null : asked} />}
            {(advice.plans.length > 0 || advice.might) && (
              <>
                <div class="plans">
                  {advice.plans.map((plan, at) => card(plan, `Plan ${at + 1}`, at === 0 && <Proof advice={advice} />))}
                  {advice.might &&
                    card(
                      advice.might,
                      "Might work",
                      <span class="tag warning">chance {chance(advice.might.chance!)}</span>,
                    )}
                </div>
                <p class="quiet small">
                  Target: {target}. {advice.status === "optimal" && "Plan 1 is proven cheapest."}{" "}
                  {priced
                    ? "Costs are your own, and 1 a step where you gave none."
                    : "Costs are plain steps: 1 for each step along a scale."}
                  {asked.scenario.one_sided && " Steps against the wanted direction are free."}
                  {!!advice.ties && advice.ties > 1 && ` ${whole(advice.ties)} plans tie with the first.`}
                </p>
              </>
            )}
          </>
        )}
      </Await>
    </div>
  );
}

export function Proof({ advice }: { advice: Advice }) {
  return advice.status === "optimal" ? (
    <span class="tag good" title="Proven: no plan costs less">
      <Icon name="check" /> cheapest
    </span>
  ) : (
    <span class="tag warning">best found</span>
  );
}

function Verdict({ advice, standing, target }: Omit<Planned, "priced">) {
  const fine = standing === "reached" || standing === "already best";
  const open = advice.status === "best found" || advice.status === "undecided";
  const said = [
    standing === "reached" && `The target, ${target}, is met. Nothing needs to change.`,
    advice.reason && `${sentence(advice.reason)}.`,
    open && !!advice.lower_bound && `No plan costs less than ${exact(advice.lower_bound)}.`,
  ].filter(Boolean);
  return (
    <>
      {said.length > 0 && (
        <div class={`note ${fine ? "good" : "warning"}`}>
          <Icon name={fine ? "check" : "alert"} />
          <p>{said.join(" ")}</p>
        </div>
      )}
      {advice.unknown && (
        <p class="note">
          Unknown: {advice.unknown.join(", ")}.{" "}
          {advice.plans.length > 0 && "Each numbered plan works whatever they turn out to be."}
        </p>
      )}
    </>
  );
}

function Obstacles({ asked }: { asked: Asked | null }) {
  const answer = useAnswer<{ limits: string[]; advice: Advice; proven: boolean }>("alternative/obstacles", asked);
  return (
    <Await answer={answer} label="Finding what is in the way">
      {({ limits, advice, proven }) =>
        limits.length ? (
          <div class="plans">
            <div class="stack">
              <h3>What is in the way</h3>
              <ul class="limits">
                {limits.map((limit) => (
                  <li>
                    <Icon name="lock" /> {sentence(limit)}
                  </li>
                ))}
              </ul>
              <p class="quiet">
                {proven ? "Lifting fewer limits cannot do it." : "Time ran out, so fewer limits may do it."}
                {advice.status === "reached" && " Without them, nothing needs to change."}
              </p>
            </div>
            {advice.plans.map((plan) => (
              <PlanCard plan={plan} title="Lifting them opens" />
            ))}
          </div>
        ) : (
          <p>
            {proven
              ? "Lifting every limit would not help: the model's own rules put the target out of reach."
              : "Time ran out before the limits in the way were found."}
          </p>
        )
      }
    </Await>
  );
}
