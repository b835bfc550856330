/** The analyses that DEXi's users know. */
import { useState } from "preact/hooks";
import { useAnswer } from "../../asking";
import { attributes } from "../../model";
import { Check } from "../../parts/controls";
import { Await, Table } from "../../parts/feedback";
import { Icon } from "../../parts/Icon";
import { Value } from "../../parts/Value";
import { entry, same } from "../../records";
import { remembered, work } from "../../store";
import { count, outcomeText } from "../../text";
import type { Outcome } from "../../types";
import { nameText } from "./asked";
import type { InsightProps } from "./Insights";
import { Picker } from "./Picker";

interface Variation {
  attribute: string;
  value: string;
  outcome: Outcome;
  effect: "better" | "worse" | "same" | "different" | "unclear";
}

export function PlusMinus({ asked: { alternative }, goal, waiting }: InsightProps) {
  const [everything, setEverything] = useState(false);
  const answer = useAnswer<{ outcome: Outcome; inputs: Record<string, Outcome>; variations: Variation[] }>(
    "insights/plus-minus",
    waiting ? null : { alternative, goal },
  );
  return (
    <Await answer={answer} label="Trying each input">
      {({ outcome, inputs, variations }) => {
        const matters = (variation: Variation) => !same(variation.outcome, outcome);
        const groups = [...Map.groupBy(variations, ({ attribute }) => attribute)];
        const helps = (own: Variation[]) => Number(own.some(({ effect }) => effect === "better"));
        const shown = groups
          .filter(([, own]) => everything || own.some(matters))
          .sort(([, one], [, other]) => helps(other) - helps(one));
        return (
          <>
            <div class="row spread">
              <p>
                {shown.length
                  ? "What changing one input alone does, whatever the limits."
                  : "No single change moves the outcome."}
              </p>
              <Check checked={everything} onChange={setEverything}>
                All {count(groups.length, "input")}
              </Check>
            </div>
            {shown.length > 0 && (
              <Table label="Plus-minus analysis" head={["Input", "Now", "If it were…"]}>
                {shown.map(([name, own]) => (
                  <tr>
                    <th scope="row">{name}</th>
                    <td>
                      <Value of={name} is={entry(inputs, name)!} />
                    </td>
                    <td>
                      {own.filter(matters).map(({ value, outcome: then, effect }) => (
                        <span class={`variation ${effect}`}>
                          {value}: <Relation relation={effect} /> <b>{outcomeText(then)}</b>
                        </span>
                      ))}
                      {!own.some(matters) && <span class="quiet">no effect</span>}
                    </td>
                  </tr>
                ))}
              </Table>
            )}
          </>
        );
      }}
    </Await>
  );
}

/** A linked attribute has several lines in the tree, and needs only its first in a list. */
function once<T extends { attribute: string }>(lines: T[]): T[] {
  return [...Map.groupBy(lines, ({ attribute }) => attribute).values()].map(([first]) => first!);
}

function Relation({ relation }: { relation: string }) {
  if (relation === "better") return <Icon name="rise" label="better" />;
  return relation === "worse" ? <Icon name="fall" label="worse" /> : null;
}

interface Point {
  attribute: string;
  depth: number;
  value: Outcome;
}

export function Points({ asked: { alternative }, goal, waiting }: InsightProps) {
  const answer = useAnswer<{ weak: Point[]; strong: Point[] }>(
    "insights/points",
    waiting ? null : { alternative, goal },
  );
  const list = (heading: string, points: Point[]) => (
    <div>
      <h3>{heading}</h3>
      {!points.length && <p class="quiet">None.</p>}
      <ul class="pairs">
        {once(points).map(({ attribute, depth, value }) => (
          <li style={{ "--depth": depth }}>
            <span>{attribute}</span> <Value of={attribute} is={value} />
          </li>
        ))}
      </ul>
    </div>
  );
  return (
    <Await answer={answer} label="Finding weak points">
      {({ weak, strong }) => (
        <div class="halves">
          {list("Weak points", weak)}
          {list("Strong points", strong)}
        </div>
      )}
    </Await>
  );
}

interface Compared {
  attribute: string;
  depth: number;
  base: Outcome;
  others: [Outcome];
  relations: [string];
}

export function Compare({ asked: { alternative }, goal, waiting }: InsightProps) {
  const [other, setOther] = remembered<string | null>("model table compared", null);
  const [picking, setPicking] = useState(false);
  const itself = other === null || other === alternative.name;
  const base = itself
    ? { name: alternative.name, edits: {} }
    : { name: other, edits: entry(work.value.draft.edits, other) ?? {} };
  const answer = useAnswer<Compared[]>("insights/compare", waiting ? null : { base, alternative, goal });
  const title = ({ name, edits }: typeof base) => nameText(name) + (Object.keys(edits).length ? ", changed" : "");
  return (
    <>
      <div class="row spread">
        <p>Against {itself ? "itself without your changes" : title(base)}.</p>
        <div class="row">
          {!itself && (
            <button type="button" class="plain" onClick={() => setOther(null)}>
              Against itself
            </button>
          )}
          <button type="button" onClick={() => setPicking(true)}>
            Compare with another…
          </button>
        </div>
      </div>
      {picking && <Picker title="Compare with" onPick={setOther} onClose={() => setPicking(false)} />}
      <Await answer={answer} label="Comparing">
        {(lines) => {
          const differing = once(lines).filter((line) => !same(line.base, line.others[0]));
          if (!differing.length) return <p class="quiet">No difference. Change an input or apply a plan.</p>;
          return (
            <Table label="Differences" head={["Attribute", title(base), title(alternative), "Difference"]}>
              {differing.map(({ attribute, base: was, others: [is], relations: [relation] }) => (
                <tr class={attributes.value.get(attribute)?.kind}>
                  <th scope="row">{attribute}</th>
                  <td>
                    <Value of={attribute} is={was} />
                  </td>
                  <td>
                    <Value of={attribute} is={is} />
                  </td>
                  <td class={relation}>{relation}</td>
                </tr>
              ))}
            </Table>
          );
        }}
      </Await>
    </>
  );
}
