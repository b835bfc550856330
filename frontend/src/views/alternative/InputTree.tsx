import { useMemo, useState } from "preact/hooks";
import { resultsOf } from "../../document";
import { useAnswer, type Answer } from "../../requests";
import { attributes, fixedBy, worstFirst, type Attribute } from "../../model";
import { Check, IconButton, NumberField } from "../../parts/controls";
import { Progress } from "../../parts/feedback";
import { Icon } from "../../parts/Icon";
import { memo } from "../../parts/memo";
import { Tree } from "../../parts/Tree";
import type { Line } from "../../parts/treeRows";
import { Value, valueText } from "../../parts/Value";
import { entry, same, withEntry, withMember } from "../../records";
import { amend, editsOf, remembered, scenario, setEdits } from "../../state/store";
import { count, exact } from "../../text";
import type { Cost, Outcome, Plan } from "../../types";
import type { Values } from "./state";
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
  const known = values.data;
  const rows = useMemo(() => lines && known && <Rows lines={lines} known={known} plan={plan} />, [lines, known, plan]);
  return (
    <section class="card pane inputs" aria-label="Tree" aria-busy={stale || values.stale}>
      {values.running && <Progress label="Evaluating" running={values.running} />}
      {rows}
    </section>
  );
}

function Rows({ lines, known, plan }: { lines: Line[]; known: Values; plan: Plan | undefined }) {
  const [pathOnly, setPathOnly] = remembered("path only", false);
  const [detailed, setDetailed] = useState<string>();
  const moved = new Map(Object.entries(resultsOf([...(plan?.changes ?? []), ...(plan?.effects ?? [])])));
  // The tree acts on the alternative whose values it shows, also while those of the next are on their way.
  const edits = editsOf(known.name);
  const changed = Object.keys(edits).length;
  const now = (name: string) => entry(known.now, name) ?? null;
  const before = (name: string) => entry(known.original, name) ?? null;
  const place = (line: Line) => attributes.value.get(line.attribute)!;

  function cells({ attribute: name, parent }: Line) {
    const edit = entry(edits, name);
    return (
      <Cells
        owner={known.name}
        name={name}
        // A choice shows at once, before the server has evaluated it.
        now={edit === undefined ? now(name) : edit}
        original={before(name)}
        planned={moved.get(name)}
        ownCost={entry(known.own_costs, name)}
        lockable={parent !== null}
        onMore={setDetailed}
      />
    );
  }

  const badges = ({ attribute: name }: Line) => (
    <Badges name={name} was={same(now(name), before(name)) ? undefined : before(name)} />
  );

  return (
    <>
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
                <button type="button" class="link" onClick={() => setEdits(known.name, {})}>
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
      {detailed && attributes.value.has(detailed) && (
        <AttributeDialog attribute={attributes.value.get(detailed)!} onClose={() => setDetailed(undefined)} />
      )}
    </>
  );
}

interface CellsProps {
  /** The alternative. */
  owner: string;
  name: string;
  now: Outcome;
  original: Outcome;
  planned: Outcome | undefined;
  ownCost: Cost | undefined;
  lockable: boolean;
  onMore(name: string): void;
}

const Cells = memo(({ owner, name, now, original, planned, ownCost, lockable, onMore }: CellsProps) => {
  const attribute = attributes.value.get(name);
  const isInput = attribute?.kind === "input";
  return (
    <>
      <span class="now">
        {isInput ? (
          <Input owner={owner} attribute={attribute} value={now} original={original} />
        ) : (
          <Value of={name} is={now} />
        )}
      </span>
      <span class="planned">
        {planned !== undefined && (
          <>
            <Icon name="arrow" label="The plan makes it" />
            <Value of={name} is={planned} />
          </>
        )}
      </span>
      <span class="price">{isInput && <StepCost name={name} own={ownCost} onMore={() => onMore(name)} />}</span>
      {lockable && <Lock name={name} byTable={ownCost === null} />}
    </>
  );
});

const Badges = memo(({ name, was }: { name: string; was: Outcome | undefined }) => {
  const attribute = attributes.value.get(name);
  const { keep, require, only, allow } = scenario.value;
  const required = entry(require, name);
  return (
    <>
      {attribute && attribute.usedBy.length > 1 && (
        <Icon name="link" label="Linked: it has one value wherever it appears" />
      )}
      {keep?.includes(name) && <span class="tag">keep</span>}
      {required && <span class="tag">needs {required}</span>}
      {(entry(only, name) ?? entry(allow, name)) && <span class="tag">limited</span>}
      {was !== undefined && <span class="tag was">was {valueText(attribute, was)}</span>}
    </>
  );
});

function Input({
  owner,
  attribute,
  value,
  original,
}: {
  owner: string;
  attribute: Attribute;
  value: Outcome;
  original: Outcome;
}) {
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
      <select
        tabIndex={-1}
        aria-label={name}
        value={options.findIndex((option) => same(option, current))}
        onChange={({ currentTarget }) => {
          const chosen = options[currentTarget.selectedIndex] as Outcome;
          setEdits(owner, withEntry(editsOf(owner), name, same(chosen, first) ? undefined : chosen));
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
  const { cost: costs, action = [], per_unit, default_cost } = scenario.value;
  const cost = entry(costs, name);
  const text = (each: Cost = default_cost === undefined ? 1 : default_cost) => (each === null ? "∞" : exact(each));
  if (own === null || fixedBy.value.has(name)) return null;
  if (own !== undefined) return <span title="The table gives this alternative its own cost">{text(own)}</span>;
  if (entry(per_unit, name) !== undefined) {
    return (
      <button type="button" class="plain" tabIndex={-1} title={`Cost of ${name}, for each unit`} onClick={onMore}>
        by unit
      </button>
    );
  }
  if (cost !== null && typeof cost === "object") {
    return (
      <button type="button" class="plain" tabIndex={-1} title={`Cost of ${name}, up and down`} onClick={onMore}>
        {text(cost.better)} / {text(cost.worse)}
      </button>
    );
  }
  const driven = action.some(({ set, steps }) => (entry(set, name) ?? entry(steps, name)) !== undefined);
  return (
    <NumberField
      kind="cost"
      tabIndex={-1}
      label={`Cost of a step in ${name}`}
      placeholder={driven ? "action" : text()}
      value={cost}
      onChange={(next) => amend({ cost: withEntry(scenario.value.cost, name, next) })}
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
      tabIndex={-1}
      disabled={inherited}
      onClick={() => amend({ fix: withMember(scenario.value.fix, name, !by) })}
    />
  );
}
