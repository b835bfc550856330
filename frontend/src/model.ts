/** Looking things up in the open model. */
import { computed } from "@preact/signals";
import { entry } from "./records";
import { opened, scenario } from "./state/store";
import type { Outcome, Place, ScaleValue } from "./types";

export interface Attribute extends Place {
  /** Where the model defines it, among all its lines. */
  line: number;
  arguments: string[];
  usedBy: string[];
}

export const attributes = computed(() => {
  const places = opened.value?.model.attributes ?? [];
  const found = new Map<string, Attribute>();
  places.forEach((place, line) => {
    if (place.kind !== "link") found.set(place.attribute, { ...place, line, arguments: [], usedBy: [] });
  });
  for (const { attribute, parent } of places) {
    if (parent === null) continue;
    const above = places[parent]!.attribute;
    found.get(above)!.arguments.push(attribute);
    found.get(attribute)!.usedBy.push(above);
  }
  return found;
});

export const goals = computed(() =>
  [...attributes.value.values()].filter(({ kind, evaluable }) => kind === "aggregate" && evaluable),
);

export const goal = computed(() => scenario.value.goal ?? opened.value?.model.goal ?? null);

/** An attribute's name where its surroundings already tell it from its namesakes. */
export const shortName = (name: string) => entry(opened.value?.written, name) ?? name;

export const isOrdered = (place: Place) => place.order === "ascending" || place.order === "descending";

/** Nothing is "better" on an unordered scale, so there the usual target will not do. */
export const lacksTarget = computed(
  () => attributes.value.get(goal.value ?? "")?.order === "unordered" && !scenario.value.to,
);

export const worstFirst = (place: Place): ScaleValue[] =>
  place.order === "descending" ? place.values.toReversed() : place.values;

/** The value that a document's text stands for, so that it looks as it does in the tree. Other text stays as it is. */
export function valueCalled(place: Place | undefined, text: string): Outcome {
  const named = (said: string) => place?.values.find(({ name }) => name.trim() === said.trim())?.name;
  if (place?.continuous && text && !isNaN(Number(text))) return Number(text);
  const several = text.split(" or ").map(named);
  return named(text) ?? (several.every((name) => name !== undefined) ? several : text);
}

const marked = computed(() => [...attributes.value.values()].some(({ values }) => values.some(({ group }) => group)));

/** The colour of a value: as the model marks it or, in a model that marks none, by the ends of its scale. */
export function tone(place: Place, value: ScaleValue): "bad" | "good" | "neutral" {
  if (marked.value || !isOrdered(place)) return value.group || "neutral";
  const ranked = worstFirst(place);
  return value === ranked[0] ? "bad" : value === ranked.at(-1) ? "good" : "neutral";
}

/** For each attribute that the scenario fixes, the entry under `fix` that does so. */
export const fixedBy = computed(() => {
  const found = new Map<string, string>();
  const mark = (name: string, by: string) => {
    if (found.has(name)) return;
    found.set(name, by);
    for (const below of attributes.value.get(name)?.arguments ?? []) mark(below, by);
  };
  // Aggregates go first: an input under a fixed one stays fixed even if its own entry is removed.
  const fixed = scenario.value.fix ?? [];
  for (const name of fixed) for (const below of attributes.value.get(name)?.arguments ?? []) mark(below, name);
  for (const name of fixed) mark(name, name);
  return found;
});
