import type { ComponentChildren } from "preact";
import { attributes, isOrdered, tone, worstFirst } from "../model";
import { outcomeText } from "../text";
import type { Outcome, Place } from "../types";

export function valueText(place: Place | undefined, outcome: Outcome): string {
  if (typeof outcome === "number") return `${outcome} ${place?.unit ?? ""}`.trim();
  const anything = Array.isArray(outcome) && outcome.length === place?.values.length && place.kind === "input";
  return anything ? "unknown" : outcomeText(outcome);
}

interface ValueProps {
  of: string | undefined;
  is: Outcome;
  meaning?: string;
  children?: ComponentChildren;
}

/** An attribute's value. Its place on the scale shows as rising bars as well as in colour. */
export function Value({ of, is, meaning, children }: ValueProps) {
  const place = attributes.value.get(of ?? "");
  const ranked = place ? worstFirst(place) : [];
  const possible = ranked.filter(({ name }) => (Array.isArray(is) ? is.includes(name) : is === name));
  const tones = new Set(possible.map((value) => tone(place!, value)));
  const rank = (at: number) => ranked.indexOf(possible.at(at)!) + 1;
  const text = valueText(place, is);
  return (
    <span
      class={`value ${tones.size === 1 ? [...tones][0] : "neutral"} ${is === null || Array.isArray(is) ? "vague" : ""}`}
      title={meaning ?? text}
    >
      {possible.length > 0 && isOrdered(place!) && <Pips size={ranked.length} sure={rank(0)} maybe={rank(-1)} />}
      <span aria-hidden={!!children}>{text}</span>
      {children}
    </span>
  );
}

/** Rising bars: solid up to the value that is sure, and half-tone up to the best that is possible. */
function Pips({ size, sure, maybe }: { size: number; sure: number; maybe: number }) {
  const bars = (count: number) =>
    Array.from({ length: count }, (_, at) => `M${3 * at} 11h2V${8 - (8 * at) / Math.max(size - 1, 1)}h-2z`).join("");
  return (
    <svg
      class="pips"
      width={Math.min(3 * size, 21)}
      viewBox={`0 0 ${3 * size} 11`}
      preserveAspectRatio="none"
      aria-hidden
    >
      <path d={bars(size)} fill-opacity="0.22" />
      {maybe > sure && <path d={bars(maybe)} fill-opacity="0.4" />}
      <path d={bars(sure)} />
    </svg>
  );
}
