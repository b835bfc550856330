/** The library's results, as they arrive. Their fields are documented on the Python classes of the same names. */

/** A value's name, a number, the possible names, or null where it cannot be told. */
export type Outcome = string | number | string[] | null;

export interface ScaleValue {
  name: string;
  description: string;
  group: "bad" | "good" | "";
}

export interface Place {
  attribute: string;
  depth: number;
  parent: number | null;
  kind: "input" | "aggregate" | "link";
  description: string;
  values: ScaleValue[];
  order: "ascending" | "descending" | "unordered" | null;
  continuous: boolean;
  unit: string;
  rules: number;
  evaluable: boolean;
}

export interface Description {
  name: string;
  description: string;
  goal: string | null;
  attributes: Place[];
  findings: { attribute: string; kind: string; message: string }[];
}

export interface Change {
  attribute: string;
  from: Outcome;
  to: Outcome;
}

/** What the page needs to light a plan's path and to apply it. Its card says the rest. */
export interface Plan {
  changes: Change[];
  effects?: Change[];
  outcome?: Outcome;
}

/** Null is infinite, which forbids. */
export type Cost = number | null;

/** The keys of a scenario file. The page passes on untouched whatever it has no control for. */
export interface Scenario {
  goal?: string;
  to?: string;
  or_worse?: boolean;
  one_sided?: boolean;
  fix?: string[];
  keep?: string[];
  max_changes?: number;
  require?: Record<string, string>;
  cost?: Record<string, Cost | { better?: Cost; worse?: Cost }>;
  move?: { input: string; from: string; to: string; cost: Cost }[];
  only?: Record<string, string>;
  allow?: Record<string, string[]>;
  forbid?: Record<string, string[]>[];
  action?: { name: string; cost: Cost; set?: Record<string, string>; steps?: Record<string, number> }[];
  measure?: Record<string, Cost>;
}

export type Role = "model" | "table" | "mapping" | "scenario" | "observations" | "log";

/** What the server has open. */
export interface Opened {
  revision: number;
  files: Partial<Record<Role, string>>;
  model: Description | null;
  /** The short names of attributes that go by a path. */
  written: Record<string, string> | null;
  /** The number of alternatives, and the name of the first. */
  rows: number;
  first: string | null;
  /** Why the table does not fit the model, since one of them was saved again. */
  problem: string | null;
  /** What happened when a file was last saved again. */
  notice: { text: string; bad: boolean } | null;
  upload_limit: number;
}
