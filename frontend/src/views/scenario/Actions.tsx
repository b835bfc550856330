/** The catalogue of actions, and the form for one. */
import { attributes, isOrdered } from "../../model";
import { Field, IconButton, NumberField, Select } from "../../parts/controls";
import { Table } from "../../parts/feedback";
import { Icon } from "../../parts/Icon";
import { withEntry, withMember } from "../../records";
import { amend, remembered, scenario } from "../../state/store";
import { count } from "../../text";
import type { Action, Cost } from "../../types";
import { conditionsText, effectsText, priceText, withAction } from "./catalogue";
import { Adder, Conditions, EntryForm, inputNames, unticked, valuesOf } from "./parts";

/** An action as far as it is filled in, and the name that it has in the catalogue. */
interface Filling {
  was: string | null;
  action: Omit<Action, "cost"> & { cost?: Cost };
}

export const actionInHand = () => remembered<Filling | null>("model action", null);
const catalogue = () => scenario.value.action ?? [];

export function Actions() {
  const [filling, setFilling] = actionInHand();
  if (filling) return <ActionForm {...filling} />;
  const { currency } = scenario.value;
  return (
    <>
      <p class="quiet">
        An action has one price and may move several inputs. An input that actions move changes only through them,
        unless it has a step cost of its own.
      </p>
      {catalogue().length > 0 && (
        <Table label="Actions" head={["Action", currency ? `Cost (${currency})` : "Cost", "Effects", "Delete"]}>
          {catalogue().map((action) => (
            <tr key={action.name}>
              <th scope="row">
                <button type="button" class="link" onClick={() => setFilling({ was: action.name, action })}>
                  {action.name}
                </button>
              </th>
              <td>
                {priceText(action.cost)}
                {!!action.fixed_cost && ` + ${priceText(action.fixed_cost)} once`}
              </td>
              <td>
                {effectsText(action)}
                <p class="text quiet">{conditionsText(action)}</p>
              </td>
              <td>
                <IconButton
                  icon="bin"
                  label={`Delete ${action.name}`}
                  onClick={() => amend({ action: withAction(catalogue(), action.name, null) })}
                />
              </td>
            </tr>
          ))}
        </Table>
      )}
      <footer class="row">
        <button type="button" class="primary" onClick={() => setFilling({ was: null, action: { name: "" } })}>
          <Icon name="plus" /> Add an action
        </button>
      </footer>
    </>
  );
}

function change(parts: Partial<Filling["action"]>): void {
  const [filling, setFilling] = actionInHand();
  if (filling) setFilling({ ...filling, action: { ...filling.action, ...parts } });
}

function result() {
  const [filling] = actionInHand();
  if (!filling) return "Cancelled.";
  const { was, action } = filling;
  const name = action.name.trim();
  if (!name) return "Give the action a name.";
  if (name !== was && catalogue().some((other) => other.name === name)) return `There is already an action “${name}”.`;
  if (action.cost === undefined) return "Give its cost, which may be 0.";
  if (!Object.keys({ ...action.set, ...action.steps }).length) return "Add at least one input that it moves.";
  return unticked(action.when) ?? { action: withAction(catalogue(), was, { ...action, name, cost: action.cost }) };
}

function ActionForm({ was, action }: Filling) {
  const { currency } = scenario.value;
  const others = catalogue().flatMap(({ name }) => (name === was ? [] : name));
  const related = (key: "needs" | "excludes", legend: string) => (
    <fieldset class="row">
      <legend>{legend}</legend>
      {action[key]?.map((name) => (
        <span class="chip">
          {name}
          <IconButton
            icon="close"
            label={`Remove ${name}`}
            onClick={() => change({ [key]: withMember(action[key], name, false) })}
          />
        </span>
      ))}
      <Adder
        label={`Add an action that it ${key}`}
        names={others.filter((name) => !action.needs?.includes(name) && !action.excludes?.includes(name))}
        onAdd={(name) => change({ [key]: withMember(action[key], name, true) })}
      />
    </fieldset>
  );
  return (
    <EntryForm title={was ?? "A new action"} result={result} onDone={() => actionInHand()[1](null)}>
      <div class="fields">
        <Field label="Name">
          <input value={action.name} onInput={(event) => change({ name: event.currentTarget.value })} />
        </Field>
        <Field label={`Cost${currency ? ` in ${currency}` : ""}, or minus what it saves`}>
          <NumberField kind="saving" value={action.cost} onChange={(cost) => change({ cost })} />
        </Field>
        <Field label="Paid once, whatever the size">
          <NumberField kind="cost" value={action.fixed_cost} onChange={(fixed_cost) => change({ fixed_cost })} />
        </Field>
      </div>
      <fieldset class="stack">
        <legend>It moves</legend>
        <Effects action={action} />
      </fieldset>
      <fieldset class="stack">
        <legend>Only where, today</legend>
        <Conditions of={action.when} onChange={(when) => change({ when })} />
      </fieldset>
      {others.length > 0 && related("needs", "Only together with")}
      {others.length > 0 && related("excludes", "Never together with")}
    </EntryForm>
  );
}

/** A value to set, or a number of steps. */
type Effect = string | number;

function effectsOn(input: string): Effect[] {
  const [attribute, values] = [attributes.value.get(input), valuesOf(input)];
  const ups = attribute && isOrdered(attribute) ? values.slice(1).map((_, at) => at + 1) : [];
  return [...ups, ...ups.map((by) => -by), ...values];
}

const effectText = (effect: Effect) =>
  typeof effect === "string" ? `to ${effect}` : `${count(Math.abs(effect), "step")} ${effect < 0 ? "down" : "up"}`;

function Effects({ action: { set, steps } }: Pick<Filling, "action">) {
  const effects: Record<string, Effect> = { ...set, ...steps };
  const setEffect = (input: string, effect?: Effect) =>
    change({
      set: withEntry(set, input, typeof effect === "string" ? effect : undefined),
      steps: withEntry(steps, input, typeof effect === "number" ? effect : undefined),
    });
  const [moved, unmoved] = [true, false].map((has) => inputNames().filter((n) => Object.hasOwn(effects, n) === has));
  return (
    <>
      {moved!.map((input) => (
        <div class="line" key={input}>
          <b>{input}</b>
          <Select
            label={`Effect on ${input}`}
            value={JSON.stringify(effects[input])}
            options={[...new Set([...effectsOn(input), effects[input]!])].map((e) => [
              JSON.stringify(e),
              effectText(e),
            ])}
            onChange={(chosen) => setEffect(input, JSON.parse(chosen))}
          />
          <IconButton icon="close" label={`Remove the effect on ${input}`} onClick={() => setEffect(input)} />
        </div>
      ))}
      <Adder label="Add an input" names={unmoved!} onAdd={(input) => setEffect(input, effectsOn(input)[0])} />
    </>
  );
}
