import { useState } from "preact/hooks";
import { ask } from "../../api";
import { queued, useAnswer } from "../../requests";
import { choose } from "../../state/choosing";
import { saveScenario } from "../../state/files";
import { Check, Dialog, Field, IconButton, NumberField, Tabs } from "../../parts/controls";
import { Await, Problem } from "../../parts/feedback";
import { Icon } from "../../parts/Icon";
import { same, withEntry, withMember } from "../../records";
import { amend, draft, revise, scenario } from "../../state/store";
import type { Scenario } from "../../types";
import { actionInHand, Actions } from "./Actions";
import { priceText as price } from "./catalogue";
import { combinationInHand, Forbidden } from "./Forbidden";

const TABS = ["Costs and limits", "Actions", "Forbidden together", "As text"] as const;

/** The dialog opens on whatever was left half done. */
function firstTab(): (typeof TABS)[number] {
  if (draft.value.scenarioText) return "As text";
  return actionInHand()[0] ? "Actions" : combinationInHand()[0] ? "Forbidden together" : "Costs and limits";
}

export function ScenarioDialog({ onClose }: { onClose(): void }) {
  const [tab, setTab] = useState(firstTab);
  return (
    <Dialog title="Scenario" wide onClose={onClose}>
      <Tabs label="Scenario" names={TABS} current={tab} onChange={(name) => setTab(name)} />
      {tab === "Actions" && <Actions />}
      {tab === "Forbidden together" && <Forbidden />}
      {tab === "As text" && <AsText onDone={() => setTab(TABS[0])} />}
      {tab === "Costs and limits" && (
        <>
          <Entries />
          <Check checked={!!scenario.value.one_sided} onChange={(one_sided) => amend({ one_sided })}>
            Steps against the wanted direction are free
          </Check>
          <footer class="row">
            <button type="button" class="primary" onClick={() => (onClose(), saveScenario())}>
              <Icon name="download" /> Save as scenario.toml
            </button>
            <button type="button" onClick={() => (onClose(), saveScenario("xlsx"))}>
              Save in Excel, with the table
            </button>
            <button type="button" onClick={() => (onClose(), choose("scenario"))}>
              Open…
            </button>
            <button type="button" class="plain" onClick={() => revise({ scenario: {} })}>
              Clear
            </button>
          </footer>
        </>
      )}
    </Dialog>
  );
}

/** An entry in words, and the keys without it. */
type Entry = [string, Scenario];

function entries(keys: Scenario): [string, Entry[]][] {
  const named = <T,>(key: keyof Scenario, record: Record<string, T> = {}, words: (value: T) => string) =>
    Object.entries(record).map(([name, value]): Entry => [
      `${name}: ${words(value)}`,
      { [key]: withEntry(record, name, undefined) },
    ]);
  const listed = <T,>(key: keyof Scenario, list: T[] = [], words: (value: T) => string) =>
    list.map((value, at): Entry => [words(value), { [key]: list.toSpliced(at, 1) }]);
  const members = (key: "fix" | "keep") =>
    (keys[key] ?? []).map((name): Entry => [name, { [key]: withMember(keys[key], name, false) }]);

  return [
    ["Locked", members("fix")],
    ["Must not get worse", members("keep")],
    ["Must reach", named("require", keys.require, (value) => value)],
    [
      "Cost of a step",
      named("cost", keys.cost, (cost) =>
        cost === null || typeof cost === "number" ? price(cost) : `up ${price(cost.better)}, down ${price(cost.worse)}`,
      ),
    ],
    [
      "Cost of a move",
      listed("move", keys.move, (move) => `${move.input}, ${move.from} to ${move.to}: ${price(move.cost)}`),
    ],
    ["One way", named("only", keys.only, (direction) => `only ${direction}`)],
    ["Allowed values", named("allow", keys.allow, (values) => values.join(", "))],
    ["Cost of a unit", named("per_unit", keys.per_unit, price)],
    ["Cost of finding out", named("measure", keys.measure, price)],
  ];
}

function Entries() {
  const groups = entries(scenario.value).filter(([, found]) => found.length);
  return (
    <>
      <dl class="entries">
        {groups.map(([heading, found]) => (
          <>
            <dt>{heading}</dt>
            <dd class="row">
              {found.map(([words, without]) => (
                <span class="chip">
                  {words}
                  <IconButton icon="close" label={`Remove ${words} from: ${heading}`} onClick={() => amend(without)} />
                </span>
              ))}
            </dd>
          </>
        ))}
      </dl>
      <p class="quiet">
        Set locks and costs in the Alternative view's tree, where a click on a name shows more limits.
      </p>
      <div class="fields">
        <Field label="Cost of a step that has no price (inf: never taken)">
          <NumberField
            kind="cost"
            placeholder="1"
            value={scenario.value.default_cost}
            onChange={(default_cost) => amend({ default_cost })}
          />
        </Field>
        <Field label="Currency">
          <input
            placeholder="none"
            defaultValue={scenario.value.currency}
            key={scenario.value.currency}
            onChange={(event) => amend({ currency: event.currentTarget.value.trim() || undefined })}
          />
        </Field>
      </div>
    </>
  );
}

function AsText({ onDone }: { onDone(): void }) {
  const written = useAnswer<string>("scenario/text", { scenario: scenario.value });
  const typed = draft.value.scenarioText;
  const [error, setError] = useState<string>();

  function type(text: string) {
    const scenarioText = text === written.data ? null : { of: typed?.of ?? scenario.value, text };
    revise({ scenarioText }, "scenario text");
  }

  async function use() {
    const { scenarioText, files } = draft.value;
    try {
      const read = scenarioText && (await ask<Scenario>("scenario/read", { text: scenarioText.text }, { files }));
      // More may have been typed meanwhile.
      if (!same(draft.value.scenarioText, scenarioText)) return use();
      if (read) revise({ scenario: read, scenarioText: null });
      onDone();
    } catch (refusal) {
      setError((refusal as Error).message);
    }
  }

  return (
    <Await answer={written} label="Writing the scenario">
      {(text) => (
        <>
          <textarea
            aria-label="Scenario in TOML"
            rows={14}
            spellcheck={false}
            value={typed?.text ?? text}
            onInput={(event) => type(event.currentTarget.value)}
          />
          {typed && !same(typed.of, scenario.value) && (
            <p class="note warning">The scenario has changed since you began this text, which would replace it.</p>
          )}
          {error && <Problem text={error} />}
          <footer class="row">
            <button type="button" class="primary" onClick={() => queued(use)}>
              Use this scenario
            </button>
            {typed && (
              <button type="button" onClick={() => (setError(undefined), revise({ scenarioText: null }))}>
                Discard the text
              </button>
            )}
          </footer>
        </>
      )}
    </Await>
  );
}
