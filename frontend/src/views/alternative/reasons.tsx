/** The analyses that build on plans. */
import { useAnswer } from "../../asking";
import { Field, NumberField } from "../../parts/controls";
import { Await, Bar, Table } from "../../parts/feedback";
import { Move, Value } from "../../parts/Value";
import { same } from "../../records";
import { remembered } from "../../store";
import { chance, count, exact, outcomeText, rounded } from "../../text";
import type { Advice, Change, Cost, Outcome, Plan } from "../../types";
import { PLANS } from "./asked";
import type { InsightProps } from "./Insights";
import { PlanCard } from "./PlanCard";
import { applyPlan, Proof } from "./Plans";

const UNFINISHED = "Time ran out, so this may be incomplete.";

interface FiredRule {
  attribute: string;
  number: number | null;
  when: Change[];
  before: Outcome;
  after: Outcome;
}

interface Settled {
  outcome: Outcome;
  inputs: Record<string, Outcome>;
  proven: boolean;
  lower_bound: number;
}

export function Why({ asked, goal, waiting, plan }: InsightProps) {
  const rules = useAnswer<FiredRule[]>("insights/rules", waiting || !plan ? null : { ...asked, plan });
  const settled = useAnswer<Settled>("insights/settled", waiting ? null : { alternative: asked.alternative, goal });
  return (
    <>
      {plan && (
        <>
          <h3>The rules that the selected plan fires</h3>
          <Await answer={rules} label="Finding the rules">
            {(fired) => (
              <Table label="Rules fired" head={["If", "Then"]}>
                {fired.map(({ attribute, number, when, before, after }) => (
                  <tr>
                    <td>
                      {when.map((change) => (
                        <p class="clause">
                          <span>{change.attribute}</span>
                          {same(change.from, change.to) ? (
                            <Value of={change.attribute} is={change.to} />
                          ) : (
                            <Move change={change} />
                          )}
                        </p>
                      ))}
                    </td>
                    <td>
                      <p class="clause">
                        <b>{attribute}</b> <Value of={attribute} is={after} />
                      </p>
                      <small>
                        was {outcomeText(before)}
                        {number && ` · rule ${number}`}
                      </small>
                    </td>
                  </tr>
                ))}
              </Table>
            )}
          </Await>
        </>
      )}
      <h3>What settles today's outcome</h3>
      <Await answer={settled} label="Finding the fewest inputs that settle it">
        {({ outcome, inputs, proven, lower_bound }) => (
          <>
            <p>
              {Object.keys(inputs).length
                ? `These make it ${outcomeText(outcome)}, whatever the other inputs are. `
                : `It is ${outcomeText(outcome)} whatever the inputs are. `}
              {proven ? "No smaller set does." : `Any such set needs ${lower_bound} or more.`}
            </p>
            <ul class="pairs halves">
              {Object.entries(inputs).map(([name, value]) => (
                <li>
                  <span>{name}</span> <Value of={name} is={value} />
                </li>
              ))}
            </ul>
          </>
        )}
      </Await>
    </>
  );
}

interface Laid {
  affordable: { budget: number; level: { value: string; advice: Advice } | null; proven: boolean } | null;
  trade_off: { points: { changes: number; plan: Plan }[]; proven: boolean };
  shared: { changes: Change[]; actions: string[]; proven: boolean };
}

export function Choices({ asked, waiting }: InsightProps) {
  const [budget, setBudget] = remembered<number | null>("model budget", null);
  const answer = useAnswer<Laid>("insights/choices", waiting ? null : { ...asked, budget });
  const card = (plan: Plan, title: string) => (
    <PlanCard plan={plan} title={title}>
      <button type="button" aria-label={`Apply ${title}`} onClick={() => answer.stale || applyPlan(plan)}>
        Apply
      </button>
    </PlanCard>
  );
  return (
    <>
      <Field label="The best that a budget buys">
        <NumberField
          placeholder="budget"
          value={budget ?? undefined}
          onChange={(amount) => setBudget(amount ?? null)}
        />
      </Field>
      <Await answer={answer} label="Laying out the choices">
        {({ affordable, trade_off, shared }) => (
          <>
            {affordable && (
              <div class="plans">
                {affordable.level?.advice.plans.map((plan) => card(plan, `Reaches ${affordable.level!.value}`))}
                {!affordable.level && <p>This budget does not meet the scenario's requirements.</p>}
                {affordable.level?.advice.plans.length === 0 && (
                  <p>This budget buys nothing beyond {affordable.level.value}.</p>
                )}
              </div>
            )}
            {trade_off.points.length > 0 && (
              <>
                <h3>In every cheapest plan</h3>
                <ul class="pairs">
                  {shared.actions.map((action) => (
                    <li>Action: {action}</li>
                  ))}
                  {shared.changes.map((change) => (
                    <li>
                      <span>{change.attribute}</span> <Move change={change} />
                    </li>
                  ))}
                  {!shared.actions.length && !shared.changes.length && (
                    <li class="quiet">No change is in all of them.</li>
                  )}
                </ul>
                <h3>Fewer changes, at a higher cost</h3>
                {trade_off.points.length > 1 ? (
                  <div class="plans">
                    {trade_off.points.map(({ changes, plan }) => card(plan, count(changes, "change")))}
                  </div>
                ) : (
                  trade_off.proven && <p class="quiet">No plan makes fewer changes than the cheapest.</p>
                )}
              </>
            )}
            {!(trade_off.proven && shared.proven && (affordable?.proven ?? true)) && <p>{UNFINISHED}</p>}
          </>
        )}
      </Await>
    </>
  );
}

export function Margin({ asked, waiting }: InsightProps) {
  const answer = useAnswer<Advice>("insights/margin", waiting ? null : { ...asked, count: PLANS });
  return (
    <Await answer={answer} label="Finding the margin">
      {(advice) => (
        <>
          <p>
            {advice.plans.length
              ? "The least that would lose today's outcome."
              : `Losing today's outcome: ${advice.reason ?? advice.status}.`}{" "}
            Your costs and locks count. Other limits and actions do not, since a slip is not a choice.
          </p>
          <div class="plans">
            {advice.plans.map((plan, at) => (
              <PlanCard plan={plan} title={`Slip ${at + 1}`} badge={at === 0 && <Proof advice={advice} />} downward />
            ))}
            {advice.might && (
              <PlanCard plan={advice.might} title={`Might lose it: ${chance(advice.might.chance!)}`} downward />
            )}
          </div>
        </>
      )}
    </Await>
  );
}

interface Measurements {
  cost: Cost;
  ranked: {
    attribute: string;
    price: Cost;
    opens: number;
    saving: number;
    clarity: number;
    costs: Record<string, Cost>;
  }[];
  irrelevant: string[];
}

export function Measure({ asked, waiting }: InsightProps) {
  const answer = useAnswer<Measurements>("insights/measure", waiting ? null : asked);
  const costText = (cost: Cost, none: string) => (cost === null ? none : exact(cost));
  return (
    <Await answer={answer} label="Weighing the unknowns">
      {({ cost, ranked, irrelevant }) => (
        <>
          {!ranked.length && !irrelevant.length && (
            <p class="quiet">
              No input is unknown. Set one to “unknown” in the tree to see what finding it out is worth.
            </p>
          )}
          {ranked.length > 0 && (
            <>
              <p>
                {cost === null ? "No plan is sure today." : `The cheapest sure plan costs ${exact(cost)} today.`} The
                best value for its price comes first.
              </p>
              <Table
                label="Unknown inputs"
                head={[
                  "Find out",
                  "Price",
                  cost === null ? "Opens a plan" : "Expected saving",
                  "Doubt removed",
                  "Cost if it is…",
                ]}
              >
                {ranked.map(({ attribute, price, opens, saving, clarity, costs }) => (
                  <tr>
                    <th scope="row">{attribute}</th>
                    <td>{costText(price, "∞")}</td>
                    <td>{cost === null ? chance(opens) : rounded(saving)}</td>
                    <td>
                      <Bar share={clarity}>{chance(clarity)}</Bar>
                    </td>
                    <td>
                      {Object.entries(costs)
                        .map(([value, then]) => `${value}: ${costText(then, "no plan")}`)
                        .join(" · ")}
                    </td>
                  </tr>
                ))}
              </Table>
            </>
          )}
          {irrelevant.length > 0 && <p>Cannot matter: {irrelevant.join(", ")}.</p>}
        </>
      )}
    </Await>
  );
}
