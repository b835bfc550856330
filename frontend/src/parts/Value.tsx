import type { ComponentChildren } from "preact";
import { attributes, isOrdered, tone, worstFirst } from "../model";
import { outcomeText } from "../text";
import type { Change, Outcome, Place } from "../types";
import { Icon } from "./Icon";

export function valueText(place: Place | undefined, outcome: Outcome): string {
  if (typeof outcome === "number") return `${outcome} ${place?.unit ?? ""}`.trim();
  const anything = Array.isArray(outcome) && outcome.length === place?.values.length && place.kind === "input";
  return anything ? "unknown" : outcomeText(outcome);
}

interface ValueProps {
  of: string;
  is: Outcome;
  children?: ComponentChildren;
}

/** An attribute's value. Its place on the scale shows as rising bars as well as in colour. */
export function Value({ of, is, children }: ValueProps) {
  const place = attributes.value.get(of);
  const ranked = place ? worstFirst(place) : [];
  const possible = ranked.filter(({ name }) => (Array.isArray(is) ? is.includes(name) : is === name));
  const tones = new Set(possible.map((value) => tone(place!, value)));
  const height = (at: number) => (ranked.indexOf(possible.at(at)!) + 1) / ranked.length;
  const text = valueText(place, is);
  return (
    <span
      class={`value ${tones.size === 1 ? [...tones][0] : "neutral"} ${Array.isArray(is) ? "vague" : ""}`}
      title={text}
    >
      {possible.length > 0 && isOrdered(place!) && (
        <i class="pips" style={{ "--steps": Math.min(ranked.length, 7), "--sure": height(0), "--maybe": height(-1) }} />
      )}
      <span aria-hidden={!!children}>{text}</span>
      {children}
    </span>
  );
}

export function Move({ change }: { change: Change }) {
  return (
    <span class="move">
      <span>
        {valueText(attributes.value.get(change.attribute), change.from)} <Icon name="arrow" label="to" />
      </span>
      <Value of={change.attribute} is={change.to} />
    </span>
  );
}
