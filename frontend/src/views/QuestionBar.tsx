/** The question that the Alternative and Portfolio views share. */
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { attributes, goal, goals, isOrdered, lacksTarget, worstFirst } from "../model";
import { Field, NumberField, Select } from "../parts/controls";
import { Empty } from "../parts/feedback";
import { Icon } from "../parts/Icon";
import { amend, draft, opened, scenario } from "../state/store";
import { fold } from "../text";
import type { Place, Scenario } from "../types";
import { ScenarioDialog } from "./scenario/ScenarioDialog";

const WORDS = ["better", "worse", "best", "worst"];

/** The keys that ask for a value by name. A value called "best" must not be taken for the word. */
export function valueTarget(name: string, orWorse: boolean): Scenario {
  const reserved = WORDS.includes(fold(name).replace(/ than now$/, "")) || fold(name).startsWith("value:");
  return { to: reserved ? `value:${name}` : name, or_worse: orWorse };
}

function targets(place: Place): [Scenario, string][] {
  const values = worstFirst(place).map(({ name }) => name);
  if (!isOrdered(place)) return values.map((name) => [valueTarget(name, false), name]);
  const taken = (word: string) => values.some((name) => fold(name) === word);
  const relative = (word: string) => ({ to: taken(word) ? `${word} than now` : word, or_worse: false });
  const end = (word: string, at: number) =>
    taken(word) ? valueTarget(values.at(at)!, at === 0) : { to: word, or_worse: false };
  return [
    [relative("better"), "Better than now"],
    [end("best", -1), `The best: ${values.at(-1)}`],
    ...values
      .slice(1, -1)
      .reverse()
      .map((name): [Scenario, string] => [valueTarget(name, false), `${name} or better`]),
    [relative("worse"), "Worse than now"],
    ...values
      .slice(1, -1)
      .reverse()
      .map((name): [Scenario, string] => [valueTarget(name, true), `${name} or worse`]),
    [end("worst", 0), `The worst: ${values[0]}`],
  ];
}

const label = ({ to = "better", or_worse }: Scenario) => (or_worse ? `${to} or worse` : to);

function chooseGoal(name: string): void {
  const place = attributes.value.get(name)!;
  // A target is a value of the goal, so it cannot stay.
  const target = isOrdered(place) ? targets(place)[0]![0] : {};
  amend({
    goal: name === opened.value!.model.goal ? undefined : name,
    to: target.to === "better" ? undefined : target.to,
    or_worse: false,
  });
}

export function QuestionBar({ before, children }: { before?: ComponentChildren; children?: ComponentChildren }) {
  const [editing, setEditing] = useState(false);
  const place = attributes.value.get(goal.value ?? "");
  const offered = place?.values.length ? targets(place) : [];
  return (
    <section class="question" aria-label="Question">
      {before}
      <Field label="Goal">
        <Select
          value={goal.value ?? ""}
          options={goals.value.map(({ attribute, depth }) => [
            attribute,
            attribute === goal.value ? attribute : "\u00a0\u00a0".repeat(depth) + attribute,
          ])}
          onChange={chooseGoal}
        />
      </Field>
      <Field label="Target">
        <Select
          value={lacksTarget.value ? "" : label(scenario.value)}
          options={offered.map(([keys, text]) => [label(keys), text])}
          onChange={(chosen) => amend(offered.find(([keys]) => label(keys) === chosen)?.[0] ?? {})}
        />
      </Field>
      <Field label="Most changes">
        <NumberField
          kind="count"
          placeholder="any"
          value={scenario.value.max_changes}
          onChange={(most) => amend({ max_changes: most ?? undefined })}
        />
      </Field>
      <div class="row actions">
        <button type="button" onClick={() => setEditing(true)}>
          <Icon name="sliders" /> Scenario{" "}
          {draft.value.scenarioText && <span class="tag warning">text not used yet</span>}
        </button>
        {children}
      </div>
      {editing && <ScenarioDialog onClose={() => setEditing(false)} />}
    </section>
  );
}

export function NoTarget() {
  return <p class="note">The goal's values have no order. Choose the one that you want under Target.</p>;
}

export function NoGoal() {
  const roots = goals.value.filter(({ usedBy }) => !usedBy.length);
  return (
    <Empty title={roots.length ? "Choose a goal" : "Nothing can be evaluated yet"}>
      <p>
        {roots.length
          ? "This model has no single finished root. Pick one of these, or any aggregate under Goal."
          : "The model's root lacks a scale or rules. Finish it in DEXi, or pick a finished aggregate under Goal."}
      </p>
      <div class="row">
        {roots.map(({ attribute }) => (
          <button type="button" onClick={() => chooseGoal(attribute)}>
            {attribute}
          </button>
        ))}
      </div>
    </Empty>
  );
}
