/** The scenario and the changes tried on alternatives follow an attribute, or a value, to its new name. Pure functions. */
import { entry } from "../../records";
import type { Draft } from "../../state/work";
import type { Outcome, Scenario } from "../../types";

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

export function valueRenamed(draft: Draft, goal: string | null, attribute: string, from: string, to: string) {
  const name = (own: string) => (own === from ? to : own);
  const within = <T extends Outcome>(record: Record<string, T>): Record<string, T> => {
    const own: Outcome | undefined = entry(record, attribute);
    const next = Array.isArray(own) ? own.map(name) : typeof own === "string" ? name(own) : own;
    return own === undefined ? record : { ...record, [attribute]: next as T };
  };
  const next: Scenario = { ...draft.scenario };
  if (next.to && goal === attribute) next.to = name(next.to);
  next.require &&= within(next.require);
  next.allow &&= within(next.allow);
  next.forbid &&= next.forbid.map(within);
  next.move &&= next.move.map((move) =>
    move.input === attribute ? { ...move, from: name(move.from), to: name(move.to) } : move,
  );
  next.action &&= next.action.map((action) => ({
    ...action,
    ...(action.set && { set: within(action.set) }),
    ...(action.when && { when: within(action.when) }),
  }));
  const edits = Object.entries(draft.edits).map(([alternative, own]) => [alternative, within(own)] as const);
  return { scenario: next, edits: Object.fromEntries(edits) };
}
