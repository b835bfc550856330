import { useState } from "preact/hooks";
import { useAnswer, type Answer } from "../../asking";
import { attributes, fixedBy, worstFirst, type Attribute } from "../../model";
import { Check, IconButton, NumberField } from "../../parts/controls";
import { Progress } from "../../parts/feedback";
import { Icon } from "../../parts/Icon";
import { Tree, type Line } from "../../parts/Tree";
import { Value, valueText } from "../../parts/Value";
import { entry, same, withEntry, withMember } from "../../records";
import { amend, edits, remembered, scenario, setEdits } from "../../store";
import { count, exact } from "../../text";
import type { Cost, Outcome, Plan } from "../../types";
import type { Values } from "./asked";
import { AttributeDialog } from "./AttributeDialog";

interface InputTreeProps {
  goal: string;
  values: Answer<Values>;
  /** The plan whose path is lit, and whether a newer one is on its way. */
  plan: Plan | undefined;
  stale: boolean;
}

export function InputTree({ goal, values, plan, stale }: InputTreeProps) {
  const lines = useAnswer<Line[]>("model/outline", { goal }).data;
  const [pathOnly, setPathOnly] = remembered("path only", false);
  const [detailed, setDetailed] = useState<string>();
  const moved = new Map([...(plan?.changes ?? []), ...(plan?.effects ?? [])].map((move) => [move.attribute, move.to]));
  const changed = Object.keys(edits.value).length;
  const known = values.data;
  const now = (name: string) => entry(known?.now, name) ?? null;
  const before = (name: string) => entry(known?.original, name) ?? null;
  const place = (line: Line) => attributes.value.get(line.attribute)!;

  function cells(line: Line) {
    const [name, attribute] = [line.attribute, place(line)];
    const isInput = attribute.kind === "input";
    const edit = entry(edits.value, name);
    // A choice shows at once, before the server has evaluated it.
    const shown = values.stale && edit !== undefined ? edit : now(name);
    return (
      <>
        <span class="now">
          {isInput ? (
            <Input attribute={attribute} value={shown} original={before(name)} />
          ) : (
            <Value of={name} is={shown} />
          )}
        </span>
        <span class="planned">
          {moved.has(name) && (
            <>
              <Icon name="arrow" label="The plan makes it" />
              <Value of={name} is={moved.get(name)!} />
            </>
          )}
        </span>
        <span class="price">
          {isInput && <StepCost name={name} own={entry(known?.own_costs, name)} onMore={() => setDetailed(name)} />}
        </span>
        {line.parent !== null && <Lock name={name} byTable={entry(known?.own_costs, name) === null} />}
      </>
    );
  }

  function badges(line: Line) {
    const name = line.attribute;
    const required = entry(scenario.value.require, name);
    const limited = entry(scenario.value.only, name) ?? entry(scenario.value.allow, name);
    return (
      <>
        {place(line).usedBy.length > 1 && <Icon name="link" label="Linked: it has one value wherever it appears" />}
        {scenario.value.keep?.includes(name) && <span class="tag">keep</span>}
        {required && <span class="tag">needs {required}</span>}
        {limited && <span class="tag">limited</span>}
        {!same(now(name), before(name)) && <span class="tag was">was {valueText(place(line), before(name))}</span>}
      </>
    );
  }

  return (
    <section class="card pane inputs" aria-label="Tree" aria-busy={stale}>
      {values.running && <Progress label="Evaluating" running={values.running} />}
      {lines && known && (
        <Tree
          name="goal"
          lines={lines}
          room={400}
          only={pathOnly && plan ? (line) => moved.has(line.attribute) : undefined}
          onPick={(line) => setDetailed(line.attribute)}
          classOf={(line) => `${place(line).kind} ${moved.has(line.attribute) ? "lit" : ""}`}
          badges={badges}
          cells={cells}
          tools={
            <Check checked={pathOnly} onChange={setPathOnly}>
              Plan's path only
            </Check>
          }
          head={
            <div class="tree-head">
              <span class="branch">
                {changed > 0 ? (
                  <button type="button" class="link" onClick={() => setEdits({})}>
                    Reset {count(changed, "changed input")}
                  </button>
                ) : (
                  "Attribute"
                )}
              </span>
              <span class="now">Now</span>
              <span class="planned">With the plan</span>
              <span class="price">Step cost</span>
            </div>
          }
        />
      )}
      {detailed && attributes.value.has(detailed) && (
        <AttributeDialog attribute={attributes.value.get(detailed)!} onClose={() => setDetailed(undefined)} />
      )}
    </section>
  );
}

function Input({ attribute, value, original }: { attribute: Attribute; value: Outcome; original: Outcome }) {
  const name = attribute.attribute;
  const unknown = (outcome: Outcome) =>
    outcome === null || (Array.isArray(outcome) && outcome.length === attribute.values.length);
  const [current, first] = [value, original].map((outcome) => (unknown(outcome) ? null : outcome)) as [
    Outcome,
    Outcome,
  ];
  // A number or a set of values is offered too, as long as it is the present value or the table's.
  const offered = [first, current, ...worstFirst(attribute).map((each) => each.name), null];
  const options = offered.filter((option, at) => offered.findLastIndex((other) => same(other, option)) === at);
  return (
    <Value of={name} is={value}>
      <Icon name="down" />
      <select
        aria-label={name}
        value={options.findIndex((option) => same(option, current))}
        onChange={({ currentTarget }) => {
          const chosen = options[currentTarget.selectedIndex] as Outcome;
          setEdits(withEntry(edits.value, name, same(chosen, first) ? undefined : chosen));
        }}
      >
        {options.map((option, at) => (
          <option value={at}>{valueText(attribute, option)}</option>
        ))}
      </select>
    </Value>
  );
}

function StepCost({ name, own, onMore }: { name: string; own: Cost | undefined; onMore(): void }) {
  const { cost: costs, action = [] } = scenario.value;
  const cost = entry(costs, name);
  const text = (each: Cost = 1) => (each === null ? "∞" : exact(each));
  if (own === null || fixedBy.value.has(name)) return null;
  if (own !== undefined) return <span title="The table gives this alternative its own cost">{text(own)}</span>;
  if (cost !== null && typeof cost === "object") {
    return (
      <button type="button" class="plain" title={`Cost of ${name}, up and down`} onClick={onMore}>
        {text(cost.better)} / {text(cost.worse)}
      </button>
    );
  }
  const driven = action.some(({ set, steps }) => (entry(set, name) ?? entry(steps, name)) !== undefined);
  return (
    <NumberField
      kind="cost"
      label={`Cost of a step in ${name}`}
      placeholder={driven ? "action" : "1"}
      value={cost}
      onChange={(next) => amend({ cost: withEntry(costs, name, next) })}
    />
  );
}

function Lock({ name, byTable }: { name: string; byTable: boolean }) {
  const by = byTable ? "the table" : fixedBy.value.get(name);
  const inherited = byTable || (by !== undefined && by !== name);
  return (
    <IconButton
      icon={by ? "lock" : "unlock"}
      label={inherited ? `${name} is locked by ${by}` : `Lock ${name}`}
      pressed={!!by}
      disabled={inherited}
      onClick={() => amend({ fix: withMember(scenario.value.fix, name, !by) })}
    />
  );
}
