/** The scenario and the changes tried on alternatives follow an attribute to its new name. Pure functions. */
import type { Draft } from "../../state/work";
import type { Scenario } from "../../types";

export function renamed({ attribute, scenario, edits }: Draft, from: string, to: string): Partial<Draft> {
  const name = (own: string) => (own === from ? to : own);
  const keys = <T>(record: Record<string, T>) =>
    Object.fromEntries(Object.entries(record).map(([key, value]) => [name(key), value]));
  const next: Scenario = { ...scenario };
  if (next.goal) next.goal = name(next.goal);
  for (const key of ["fix", "keep"] as const) next[key] &&= next[key].map(name);
  for (const key of ["require", "cost", "only", "allow", "per_unit", "measure"] as const) {
    if (next[key]) Object.assign(next, { [key]: keys<unknown>(next[key]) });
  }
  next.move &&= next.move.map((move) => ({ ...move, input: name(move.input) }));
  next.forbid &&= next.forbid.map(keys);
  next.action &&= next.action.map(({ set, steps, when, ...rest }) => ({
    ...rest,
    ...(set && { set: keys(set) }),
    ...(steps && { steps: keys(steps) }),
    ...(when && { when: keys(when) }),
  }));
  return {
    attribute: attribute && name(attribute),
    scenario: next,
    edits: Object.fromEntries(Object.entries(edits).map(([alternative, own]) => [alternative, keys(own)])),
  };
}
