/** Numbers as people type them. */

const DECIMAL = String.raw`(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?`;
const KINDS = {
  amount: [DECIMAL, "Write a number from 0 up, such as 2.5 or 2,5."],
  cost: [`${DECIMAL}|inf|∞`, "Write a cost such as 2.5 or 2,5, or inf to forbid."],
  saving: [`[-+]?${DECIMAL}|inf|∞`, "Write a cost such as 2.5, a saving such as -2,5, or inf to forbid."],
  signed: [`[-+]?${DECIMAL}`, "Write a number such as 2.5 or -2,5."],
  count: [String.raw`\d+`, "Write a whole number."],
} as const;

export type NumberKind = keyof typeof KINDS;

/** The number, which is undefined for no text and null for infinity; or else advice on what to write. */
export function readNumber(typed: string, kind: NumberKind): { number?: number | null; advice?: string } {
  const text = typed.replace(/\s/g, "").replace("−", "-").toLowerCase();
  const [pattern, advice] = KINDS[kind];
  if (!text) return {};
  if (!new RegExp(`^(${pattern})$`).test(text)) return { advice };
  if (/^[-+]?[1-9]\d{0,2},\d{3}$/.test(text)) {
    return { advice: `Write ${text.replace(",", "")} or ${text.replace(",", ".")}.` };
  }
  if (text === "inf" || text === "∞") return { number: null };
  const number = Number(text.replace(",", "."));
  return Number.isFinite(number) ? { number } : { advice };
}
