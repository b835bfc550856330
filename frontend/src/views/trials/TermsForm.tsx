import { Field, NumberField, Select } from "../../parts/controls";
import { Table } from "../../parts/feedback";
import { entry, withEntry } from "../../records";
import { draft, revise } from "../../state/store";
import type { TrialTerms } from "../../types";
import type { Contents } from "./state";
import { isTimed } from "./terms";

const MOST_PRICED = 200;

const setForm = (changes: TrialTerms) => revise({ terms: { ...draft.value.terms, ...changes } });

export function TermsForm({ contents: { names, outcome } }: { contents: Contents }) {
  const form = draft.value.terms;
  const paying = form.paying ?? "price";
  const number = (
    key: "uses" | "value" | "cost" | "budget" | "max_trials" | "time_limit",
    label: string,
    placeholder?: string,
  ) => (
    <Field label={label}>
      <NumberField
        kind={key === "max_trials" ? "count" : "amount"}
        placeholder={placeholder}
        value={form[key]}
        onChange={(given) => setForm({ [key]: given ?? undefined })}
      />
    </Field>
  );
  const own = (key: "costs" | "prices", name: string, label: string, placeholder: string) => (
    <td>
      <NumberField
        label={`${label} of ${name}`}
        placeholder={placeholder}
        value={entry(form[key], name)}
        onChange={(given) => setForm({ [key]: withEntry(form[key], name, given ?? undefined) })}
      />
    </td>
  );
  return (
    <section class="card padded stack terms" aria-label="The decision">
      <h3>The decision</h3>
      <Field label={`Which ${outcome} is better?`}>
        <Select
          value={form.better ?? ""}
          options={[
            ["", "Choose…"],
            ["lower", "Lower is better"],
            ["higher", "Higher is better"],
          ]}
          onChange={(better) => setForm({ better: (better || undefined) as TrialTerms["better"] })}
        />
      </Field>
      <div class="fields">
        {number("uses", "Times the choice will be used")}
        {number("value", "Money per unit of outcome", "1")}
      </div>
      <Field label="A trial">
        <Select
          value={paying}
          options={[
            ["price", "has a price"],
            ["outcome", "costs its own run time"],
            ["use", "is one of the uses"],
          ]}
          onChange={(chosen) => setForm({ paying: chosen as TrialTerms["paying"] })}
        />
      </Field>
      <div class="fields">
        {paying === "price" && number("cost", "Cost of a trial")}
        {paying !== "use" && number("budget", "Budget", "none")}
        {number("max_trials", "Most trials", "any")}
        {isTimed(form) && number("time_limit", "Longest run", "no limit")}
      </div>
      {isTimed(form) && form.time_limit !== undefined && (
        <label class="check">
          <input
            type="checkbox"
            checked={form.cut ?? true}
            onChange={(event) => setForm({ cut: event.currentTarget.checked })}
          />
          Cut runs short to save time
        </label>
      )}
      {names.length <= MOST_PRICED && (
        <details open={Object.keys({ ...form.costs, ...form.prices }).length > 0 || undefined}>
          <summary>Prices that differ</summary>
          <Table
            label="Prices by alternative"
            head={["Alternative", ...(paying === "price" ? ["A trial"] : []), "A use"]}
          >
            {names.map((name) => (
              <tr>
                <th scope="row">{name}</th>
                {paying === "price" && own("costs", name, "Cost of a trial", String(form.cost ?? ""))}
                {own("prices", name, "Price of a use", "0")}
              </tr>
            ))}
          </Table>
        </details>
      )}
    </section>
  );
}
