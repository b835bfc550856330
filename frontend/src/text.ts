/** Numbers and values in the page's own controls. Results arrive worded, as documents. */
import type { Outcome } from "./types";

export const whole = (number: number) => number.toLocaleString("en");

export const count = (number: number, noun: string, plural = `${noun}s`) =>
  `${whole(number)} ${number === 1 ? noun : plural}`;

/** A cost as it was given, without the noise of floating point. */
export const exact = (number: number) => number.toLocaleString("en", { maximumSignificantDigits: 10 });

export function outcomeText(outcome: Outcome): string {
  if (outcome === null) return "unknown";
  return Array.isArray(outcome) ? outcome.join(" or ") : String(outcome);
}

export const sentence = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

/** For searching regardless of case and accents. */
export const fold = (text: string) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().trim();
