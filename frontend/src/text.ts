/** Numbers and values in words. */
import type { Outcome } from "./types";

export const whole = (number: number) => number.toLocaleString("en");

export const count = (number: number, noun: string, plural = `${noun}s`) =>
  `${whole(number)} ${number === 1 ? noun : plural}`;

/** A cost as it was given, without the noise of floating point. */
export const exact = (number: number) => number.toLocaleString("en", { maximumSignificantDigits: 10 });

export const rounded = (number: number, digits = 3) =>
  Math.abs(number) >= 10 ** digits
    ? whole(Math.round(number))
    : number.toLocaleString("en", { maximumSignificantDigits: digits });

/** A percentage that rounds to neither 0 nor 100 unless it is. */
export function chance(share: number): string {
  if (share > 0 && share < 0.01) return "under 1%";
  return share > 0.99 && share < 1 ? "over 99%" : `${Math.round(100 * share)}%`;
}

export function outcomeText(outcome: Outcome): string {
  if (outcome === null) return "unknown";
  return Array.isArray(outcome) ? outcome.join(" or ") : String(outcome);
}

export const sentence = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

/** For searching regardless of case and accents. */
export const fold = (text: string) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().trim();
