import { useState } from "preact/hooks";
import { ask } from "../api";
import { useAnswer } from "../requests";
import { choose, saveScenario } from "../files";
import { Check, Dialog, IconButton, Tabs } from "../parts/controls";
import { Await, Problem } from "../parts/feedback";
import { Icon } from "../parts/Icon";
import { same, withEntry, withMember } from "../records";
import { amend, remembered, revise, scenario } from "../store";
import { exact } from "../text";
import type { Cost, Scenario } from "../types";

const TABS = ["Costs and limits", "As text"] as const;

export function ScenarioDialog({ onClose }: { onClose(): void }) {
  const [tab, setTab] = useState<(typeof TABS)[number]>(TABS[0]);
  return (
    <Dialog title="Scenario" wide onClose={onClose}>
      <Tabs label="Scenario" names={TABS} current={tab} onChange={(name) => setTab(name)} />
      {tab === "As text" ? (
        <AsText onDone={() => setTab(TABS[0])} />
      ) : (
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

const price = (cost: Cost = 1) => (cost === null ? "forbidden" : exact(cost));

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
    [
      "Forbidden together",
      listed("forbid", keys.forbid, (together) =>
        Object.entries(together)
          .map(([name, values]) => `${name} ${values.join(" or ")}`)
          .join(" with "),
      ),
    ],
    [
      "Actions",
      listed("action", keys.action, ({ name, cost, set = {}, steps = {} }) => {
        const sets = Object.entries(set).map(([input, value]) => `${input} to ${value}`);
        const moves = Object.entries(steps).map(([input, by]) => `${input} ${Math.abs(by)} ${by < 0 ? "down" : "up"}`);
        return `${name}, cost ${price(cost)}: ${[...sets, ...moves].join(", ")}`;
      }),
    ],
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
        {groups.length ? "Any other step costs 1." : "Every input may change, and each step along a scale costs 1."} Set
        locks and costs in the Alternative view's tree, where a click on a name shows more limits. Write actions and
        forbidden combinations as text.
      </p>
    </>
  );
}

const SAMPLE = `[[action]]
name = "Join the scheme"
cost = 2
set = { "Buffer strips" = "wide" }
steps = { Advice = 1 }

[[forbid]]
Tillage = "none"
"Cover crops" = "none"`;

function AsText({ onDone }: { onDone(): void }) {
  const written = useAnswer<string>("scenario/text", { scenario: scenario.value });
  // Text that is typed but not yet used outlives closing the dialog, until the scenario changes.
  const [draft, setDraft] = remembered<{ of: Scenario; text: string } | null>("model scenario text", null);
  const typed = draft && same(draft.of, scenario.value) ? draft.text : undefined;
  const [error, setError] = useState<string>();

  async function apply(text: string) {
    try {
      revise({ scenario: await ask<Scenario>("scenario/read", { text }) });
      setDraft(null);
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
            value={typed ?? text}
            onInput={(event) => setDraft({ of: scenario.value, text: event.currentTarget.value })}
          />
          {error && <Problem text={error} />}
          <details>
            <summary>How to write an action or a forbidden combination</summary>
            <pre>{SAMPLE}</pre>
          </details>
          <footer class="row">
            <button type="button" class="primary" onClick={() => apply(typed ?? text)}>
              Use this scenario
            </button>
          </footer>
        </>
      )}
    </Await>
  );
}
