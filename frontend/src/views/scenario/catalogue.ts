/** Changes to the catalogue of actions, and its entries in words. */
import { withoutBlanks } from "../../records";
import { exact } from "../../text";
import type { Action, Combination, Cost } from "../../types";

/** The catalogue with the action called `name` replaced, deleted or, if there is none, added. References follow. */
export function withAction(catalogue: Action[], name: string | null, action: Action | null): Action[] {
  const follow = (names?: string[]) => names?.flatMap((other) => (other === name ? (action?.name ?? []) : other));
  const kept = catalogue.flatMap((other) =>
    other.name === name ? (action ?? []) : { ...other, needs: follow(other.needs), excludes: follow(other.excludes) },
  );
  const added = action && !catalogue.some((other) => other.name === name) ? [action] : [];
  return [...kept, ...added].map(withoutBlanks);
}

export const priceText = (cost: Cost = 1) => (cost === null ? "forbidden" : exact(cost));

export const combinationText = (combination: Combination) =>
  Object.entries(combination)
    .map(([name, values]) => `${name} is ${values.join(" or ")}`)
    .join(" and ");

export const effectsText = ({ set = {}, steps = {} }: Action) =>
  [
    ...Object.entries(set).map(([input, value]) => `${input} to ${value}`),
    ...Object.entries(steps).map(([input, by]) => `${input} ${Math.abs(by)} ${by < 0 ? "down" : "up"}`),
  ].join(", ");

export const conditionsText = ({ needs, excludes, when }: Action) =>
  [
    when && `Only when ${combinationText(when)}.`,
    needs && `Needs ${needs.join(", ")}.`,
    excludes && `Never with ${excludes.join(", ")}.`,
  ]
    .filter(Boolean)
    .join(" ");
