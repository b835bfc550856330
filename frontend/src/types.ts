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
  /** Where an unknown input is only brought to at least, or at most, `to`: the values that it may have afterwards. */
  remaining?: string[];
}

/** What the page needs to light a plan's path and to apply it. Its card says the rest. */
export interface Plan {
  changes: Change[];
  effects?: Change[];
  outcome?: Outcome;
}

/** Null is infinite, which forbids. */
export type Cost = number | null;

/** For each of some inputs, some of its values. */
export type Combination = Record<string, string[]>;

export interface Action {
  name: string;
  cost: Cost;
  fixed_cost?: Cost;
  set?: Record<string, string>;
  steps?: Record<string, number>;
  needs?: string[];
  excludes?: string[];
  when?: Combination;
}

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
  forbid?: Combination[];
  action?: Action[];
  default_cost?: Cost;
  currency?: string;
  per_unit?: Record<string, Cost>;
  measure?: Record<string, Cost>;
}

export type Role = "model" | "table" | "mapping" | "scenario" | "observations" | "log";

/** A file that the server holds. `origin` stands for the place where it is watched. */
export interface Ref {
  name: string;
  digest: string;
  origin?: string;
  /** Of a model that was edited here: the version that changes are counted from, and its digest as it was read. */
  since?: Ref;
  read?: string;
}

export type Files = Partial<Record<Role, Ref>>;

/** What a model and its table hold. */
export interface Summary {
  model: Description;
  /** The short names of attributes that go by a path. */
  written: Record<string, string>;
  /** The inputs that are given as numbers, by the model or by the mapping. */
  numeric: string[];
  /** The number of alternatives, and the name of the first. */
  rows: number;
  first: string | null;
  /** What reading the table left out, renamed or assumed. */
  notes: string[];
  /** Why the table does not fit the model, since one of them was saved again. */
  problem: string | null;
}

/** Inputs changed on the page. Null makes one unknown. */
export type Edits = Record<string, Outcome>;

/** A trial on the page's list. */
export interface Handed {
  alternative: string;
  instance: string | null;
  /** Null while it is outstanding. */
  outcome: number | null;
  /** How long it may run, where there is a time limit. */
  limit?: number;
  /** Whether it was stopped before it had finished. */
  stopped?: boolean;
}

/** The terms of trials, as far as they have been filled in. */
export interface TrialTerms {
  better?: "lower" | "higher";
  uses?: number;
  value?: number;
  paying?: "price" | "outcome" | "use";
  cost?: number;
  budget?: number;
  max_trials?: number;
  time_limit?: number;
  cut?: boolean;
  /** By alternative. */
  costs?: Record<string, number>;
  prices?: Record<string, number>;
}
