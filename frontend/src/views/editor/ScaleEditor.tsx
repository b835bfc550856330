import { useState } from "preact/hooks";
import { attributes, goal, worstFirst, type Attribute } from "../../model";
import { IconButton, Select } from "../../parts/controls";
import { Value } from "../../parts/Value";
import { Form, options, TextField } from "./fields";
import { valueRenamed } from "./renaming";
import { edit, request } from "./state";

const ORDERS = [
  ["ascending", "Worst first"],
  ["descending", "Best first"],
  ["unordered", "In no order"],
] as const;
const NUMBER_ORDERS = [
  ["ascending", "Higher is better"],
  ["descending", "Lower is better"],
  ["unordered", "In no order"],
] as const;

export function ScaleEditor({ of }: { of: Attribute }) {
  const { attribute, values, order, continuous } = of;
  const change = (name: string, more: object = {}) => edit({ edit: name, attribute, ...more });
  const listed = continuous ? "number" : written(values.map(({ name }) => name));
  return (
    <details class="scale" open={of.kind === "input" || !values.length}>
      <summary>
        Scale
        {worstFirst(of).map(({ name }) => (
          <Value of={attribute} is={name} />
        ))}
      </summary>
      <div class="stack">
        <div class="row">
          <TextField
            label="Values"
            placeholder="poor, fair, good"
            value={listed}
            onChange={(text) => request("scale", { attribute, text })}
          />
          {order && (
            <Select
              label="Order"
              value={order}
              options={[...(continuous ? NUMBER_ORDERS : ORDERS)]}
              onChange={(order) => change("with_order", { order })}
            />
          )}
          {continuous && (
            <TextField
              label="Unit"
              placeholder="Unit"
              value={of.unit}
              onChange={(unit) => change("with_scale", { values: "number", unit })}
            />
          )}
          {values.length > 1 && !continuous && (
            <button type="button" title="List the values the other way round" onClick={() => change("with_reversed")}>
              Reverse
            </button>
          )}
        </div>
        {values.length > 0 && !continuous && <Values of={of} change={change} />}
      </div>
    </details>
  );
}

const written = (names: string[]) =>
  names.join(names.some((name) => name.includes(";")) ? "\t" : names.some((name) => name.includes(",")) ? "; " : ", ");

function Values({ of, change }: { of: Attribute; change(name: string, more: object): Promise<boolean> }) {
  const names = of.values.map(({ name }) => name);
  const [added, setAdded] = useState("");
  const [chosen, setLike] = useState("");
  const like = names.includes(chosen) ? chosen : "";
  const rename = (value: string, name: string) =>
    edit(
      { edit: "with_value_name", attribute: of.attribute, value, name },
      { also: (now) => valueRenamed(now, goal.value, of.attribute, value, name.trim()) },
    );
  const feeds = of.usedBy.some((parent) => attributes.value.get(parent)!.rules);
  return (
    <>
      <ul class="values">
        {of.values.map(({ name: value, description, group }, at) => (
          <li>
            <TextField label={`Name of value ${at + 1}`} value={value} onChange={(name) => rename(value, name)} />
            <Select
              label={`Group of ${value}`}
              value={group || "neutral"}
              options={options(["bad", "neutral", "good"])}
              onChange={(group) => change("with_group", { value, group })}
            />
            <TextField
              label={`Description of ${value}`}
              placeholder="Description"
              lines
              value={description}
              onChange={(description) => change("with_description", { value, description })}
            />
            <IconButton
              icon="rise"
              label={`Move ${value} up`}
              disabled={!at}
              onClick={() => change("with_value_moved", { value, position: at - 1 })}
            />
            <IconButton
              icon="link"
              label={`Merge ${value} into the value above`}
              disabled={!at}
              onClick={() => change("with_values_merged", { values: [names[at - 1], value] })}
            />
            <IconButton icon="bin" label={`Delete ${value}`} onClick={() => change("without_value", { value })} />
          </li>
        ))}
      </ul>
      <Form onSubmit={async () => (await change("with_value", { value: added, like: like || null })) && setAdded("")}>
        <input
          aria-label="New value"
          placeholder="New value"
          value={added}
          onInput={(event) => setAdded(event.currentTarget.value)}
        />
        <Select
          label="Place of the new value"
          value={like}
          options={[
            ["", feeds ? "last, with derived rules" : "last"],
            ...names.map((name) => [name, `after ${name}${feeds ? ", with its rules" : ""}`] as const),
          ]}
          onChange={setLike}
        />
        <button disabled={!added.trim()}>Add the value</button>
      </Form>
    </>
  );
}
