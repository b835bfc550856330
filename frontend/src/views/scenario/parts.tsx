/** What the forms for actions and forbidden combinations share. */
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { ask } from "../../api";
import { attributes, worstFirst } from "../../model";
import { Check, IconButton } from "../../parts/controls";
import { Problem } from "../../parts/feedback";
import { entry, same, withEntry, withMember, withoutBlanks } from "../../records";
import { queued } from "../../requests";
import { files, revise, scenario } from "../../state/store";
import type { Combination, Scenario } from "../../types";

export const inputNames = () =>
  [...attributes.value.values()]
    .filter(({ kind, values }) => kind === "input" && values.length)
    .map((a) => a.attribute);

export function valuesOf(input: string): string[] {
  const attribute = attributes.value.get(input);
  return attribute ? worstFirst(attribute).map(({ name }) => name) : [];
}

/** A list from which each choice adds something. */
export function Adder({ label, names, onAdd }: { label: string; names: string[]; onAdd(name: string): void }) {
  return (
    <select
      class="adder"
      aria-label={label}
      disabled={!names.length}
      value=""
      onChange={({ currentTarget }) => {
        onAdd(names[currentTarget.selectedIndex - 1]!);
        currentTarget.value = "";
      }}
    >
      <option value="">{label}…</option>
      {names.map((name, at) => (
        <option value={at}>{name}</option>
      ))}
    </select>
  );
}

/** Inputs, each with some of its values. */
export function Conditions({ of = {}, onChange }: { of?: Combination; onChange(next: Combination): void }) {
  return (
    <>
      {Object.entries(of).map(([input, values]) => (
        <div class="line" role="group" aria-label={input} key={input}>
          <b>{input}</b>
          <div class="row">
            {valuesOf(input).map((value) => (
              <Check
                checked={values.includes(value)}
                onChange={(checked) => onChange(withEntry(of, input, withMember(values, value, checked)))}
              >
                {value}
              </Check>
            ))}
          </div>
          <IconButton
            icon="close"
            label={`Remove ${input}`}
            onClick={() => onChange(withEntry(of, input, undefined))}
          />
        </div>
      ))}
      <Adder
        label="Add a condition"
        names={inputNames().filter((name) => !entry(of, name))}
        onAdd={(name) => onChange(withEntry(of, name, []))}
      />
    </>
  );
}

/** What a combination lacks, if anything. */
export function unticked(combination: Combination = {}): string | undefined {
  const input = Object.keys(combination).find((name) => !combination[name]!.length);
  return input && `Tick at least one value of ${input}, or remove it.`;
}

interface EntryFormProps {
  title: string;
  /** The scenario's keys with this entry, as the form now stands; or else what is still to be filled in. */
  result(): Scenario | string;
  onDone(): void;
  children: ComponentChildren;
}

/** The entry joins the scenario only once the library accepts it. */
export function EntryForm({ title, result, onDone, children }: EntryFormProps) {
  const [error, setError] = useState<string>();
  const [busy, setBusy] = useState(false);

  async function submit(): Promise<void> {
    const [before, keys] = [scenario.value, result()];
    if (typeof keys === "string") return setError(keys);
    const next = withoutBlanks({ ...before, ...keys });
    const checked = await ask<Scenario>("scenario/checked", { scenario: next }, { files: files.value });
    if (!same([before, keys], [scenario.value, result()])) return submit();
    revise({ scenario: checked });
    onDone();
  }

  async function press() {
    if (busy) return;
    setBusy(true);
    await queued(submit).catch((refusal) => setError(refusal.message));
    setBusy(false);
  }

  return (
    <section class="stack entry-form" aria-label={title} aria-busy={busy}>
      <h3>{title}</h3>
      {children}
      {error && <Problem text={error} />}
      <footer class="row">
        <button type="button" class="primary" onClick={press}>
          Keep it
        </button>
        <button type="button" onClick={onDone}>
          Cancel
        </button>
      </footer>
    </section>
  );
}
