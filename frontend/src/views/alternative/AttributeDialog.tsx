/** One attribute's description, and the limits that the tree has no room for. */
import { isOrdered, worstFirst, type Attribute } from "../../model";
import { Check, Dialog, Field, NumberField, Select } from "../../parts/controls";
import { Value } from "../../parts/Value";
import { entry, withEntry, withMember } from "../../records";
import { amend, opened, scenario } from "../../state/store";
import type { Cost } from "../../types";

export function AttributeDialog({ attribute, onClose }: { attribute: Attribute; onClose(): void }) {
  const name = attribute.attribute;
  return (
    <Dialog title={name} onClose={onClose}>
      {attribute.description && <p class="lines">{attribute.description}</p>}
      {attribute.kind === "input" ? <InputLimits attribute={attribute} /> : <AggregateLimits attribute={attribute} />}
    </Dialog>
  );
}

function AggregateLimits({ attribute }: { attribute: Attribute }) {
  const name = attribute.attribute;
  const { keep, require } = scenario.value;
  const values = worstFirst(attribute).map((value) => value.name);
  return (
    <>
      {isOrdered(attribute) && (
        <Check checked={!!keep?.includes(name)} onChange={(kept) => amend({ keep: withMember(keep, name, kept) })}>
          It must not get worse
        </Check>
      )}
      <Field label="Every plan must make it">
        <Select
          value={entry(require, name) ?? ""}
          options={[
            ["", "anything"],
            ...values.map((value) => [value, isOrdered(attribute) ? `${value} or better` : value] as const),
          ]}
          onChange={(value) => amend({ require: withEntry(require, name, value || undefined) })}
        />
      </Field>
    </>
  );
}

function InputLimits({ attribute }: { attribute: Attribute }) {
  const name = attribute.attribute;
  const { cost, only, allow, measure, per_unit, default_cost } = scenario.value;
  const own = entry(cost, name);
  const steps = own !== null && typeof own === "object" ? own : { better: own, worse: own };
  const usual = default_cost === null ? "inf" : String(default_cost ?? 1);
  const values = worstFirst(attribute);
  const allowed = entry(allow, name) ?? values.map((value) => value.name);

  const numeric = opened.value?.numeric.includes(name);

  function setStep(direction: "better" | "worse", price: Cost | undefined) {
    const next = { ...steps, [direction]: price };
    amend({ cost: withEntry(cost, name, next.better === next.worse ? next.better : next) });
  }

  function setAllowed(value: string, checked: boolean) {
    const next = withMember(allowed, value, checked);
    amend({ allow: withEntry(allow, name, next.length < values.length ? next : undefined) });
  }

  return (
    <>
      <fieldset class="stack">
        <legend>A plan may move it to</legend>
        {values.map((value) => (
          <Check checked={allowed.includes(value.name)} onChange={(checked) => setAllowed(value.name, checked)}>
            <Value of={name} is={value.name} /> <span class="quiet">{value.description}</span>
          </Check>
        ))}
      </fieldset>
      <div class="fields">
        {isOrdered(attribute) && (
          <>
            <Field label="Cost of a step up">
              <NumberField
                kind="cost"
                placeholder={usual}
                value={steps.better}
                onChange={(price) => setStep("better", price)}
              />
            </Field>
            <Field label="Cost of a step down">
              <NumberField
                kind="cost"
                placeholder={usual}
                value={steps.worse}
                onChange={(price) => setStep("worse", price)}
              />
            </Field>
            <Field label="It may get">
              <Select
                value={entry(only, name) ?? ""}
                options={[
                  ["", "better or worse"],
                  ["better", "only better"],
                  ["worse", "only worse"],
                ]}
                onChange={(direction) => amend({ only: withEntry(only, name, direction || undefined) })}
              />
            </Field>
          </>
        )}
        {(numeric || entry(per_unit, name) !== undefined) && (
          <Field label={`Or, the cost of each ${attribute.unit || "unit"} moved`}>
            <NumberField
              kind="cost"
              value={entry(per_unit, name)}
              onChange={(price) =>
                amend({
                  per_unit: withEntry(per_unit, name, price),
                  cost: price === undefined ? cost : withEntry(cost, name, undefined),
                })
              }
            />
          </Field>
        )}
        <Field label="Cost of finding it out">
          <NumberField
            kind="cost"
            placeholder="1"
            value={entry(measure, name)}
            onChange={(price) => amend({ measure: withEntry(measure, name, price) })}
          />
        </Field>
      </div>
    </>
  );
}
