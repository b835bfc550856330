/** Documents, as they arrive. Their fields are documented in `tiltpoint.present.document`. */
import type { Specification } from "./parts/Chart";
import type { Change, Edits, Plan } from "./types";

type Tone = "strong" | "quiet" | "good" | "bad" | "warning";

export interface Text {
  kind: "Text";
  text: string;
  tone?: Tone;
}

export interface Entry {
  text: string;
  name?: string;
  about?: string;
  before?: string;
  value?: string;
  meaning?: string;
  remarks?: string[];
  warning?: string;
  parts?: Entry[];
}

export interface Listing {
  kind: "Listing";
  label: string;
  entries: Entry[];
  layout?: "inline" | "changes" | "effects" | "points" | "tiles" | "steps" | "gauges";
  between?: string;
}

export interface Styled {
  text: string;
  tone?: Tone;
  depth?: number;
  share?: number;
  of?: string;
  blocks?: Block[];
}

export interface Grid {
  kind: "Grid";
  header: string[];
  rows: (string | Styled)[][];
  title?: string;
}

export interface Picture {
  kind: "Picture";
  chart: Specification;
}

export interface Card {
  kind: "Card";
  title: string;
  figures: [string, string][];
  blocks: Block[];
  detail?: string;
  tag?: string;
  tone?: Tone;
  subject?: Plan;
}

export interface Section {
  kind: "Section";
  title: string;
  blocks: Block[];
  tag?: string;
  layout?: "summary" | "columns" | "page";
  anchor?: string;
}

export type Block = Text | Listing | Grid | Picture | Card | Section;

export const plansIn = (blocks: Block[]) => blocks.flatMap((block) => (block.kind === "Card" && block.subject) || []);

/** What each attribute is once these changes are made. */
export const resultsOf = (changes: Change[]): Edits =>
  Object.fromEntries(
    changes.map(({ attribute, to, remaining }) => [
      attribute,
      remaining?.length === 1 ? remaining[0]! : (remaining ?? to),
    ]),
  );
