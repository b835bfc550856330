/** A page of rules, as `tiltpoint.analyses.rule_sheet` documents it. */

export interface SheetRow {
  when: string[];
  then: string[];
  entered: boolean;
  conflict: number | null;
}

export interface Sheet {
  arguments: string[];
  start: number;
  rows: SheetRow[];
  total: number;
  entered: number;
  undecided: number;
  conflicts: number[];
  telling: number | null;
  filling: { dominance: boolean; weights: number[]; rounding: number };
  ends: [number, number] | null;
  cuts: { at: number; closes_below: boolean }[] | null;
}

/** Whole rules under a heading, for a spreadsheet. One that is still undecided has no result. */
export function copied(sheet: Sheet, attribute: string, first: number, last: number): string {
  const cell = (text: string) => (/["\t\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  const rules = sheet.rows
    .slice(first - sheet.start, last - sheet.start + 1)
    .map(({ when, then, entered }) => [...when, entered || then.length === 1 ? then.join(";") : ""]);
  return [[...sheet.arguments, attribute], ...rules].map((line) => line.map(cell).join("\t") + "\n").join("");
}

/** The shares once one is set to `share`. The others keep their proportions, and all add up to 100. */
export function reweighed(weights: number[], at: number, share: number): number[] {
  const rest = weights.reduce((sum, weight, other) => sum + (other === at ? 0 : weight), 0);
  return weights.map((weight, other) =>
    other === at ? share : (100 - share) * (rest ? weight / rest : 1 / (weights.length - 1)),
  );
}
