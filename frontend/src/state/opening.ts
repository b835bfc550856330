/** What opening, closing and saving a file again do to the work. Pure functions. */
import { entry, same } from "../records";
import type { Edits, Files, Role, Scenario } from "../types";
import { NO_ROWS, NO_TRIALS, type Aside, type Draft } from "./work";

export const OF_ROWS: Role[] = ["model", "table", "mapping"];

export const only = (files: Files, roles: Role[]): Files =>
  Object.fromEntries(roles.flatMap((role) => (files[role] ? [[role, files[role]]] : [])));

const without = (files: Files, roles: Role[]): Files =>
  Object.fromEntries(Object.entries(files).filter(([role]) => !roles.includes(role as Role)));

/** The files once those in these `roles` are closed, and the `given` ones opened. */
export function filesAfter(files: Files, roles: Role[], given: Files): Files {
  return { ...without(files, roles.includes("model") ? [...roles, ...OF_ROWS, "scenario"] : roles), ...given };
}

/** Whether the alternatives are still the same ones: a table of the same name is taken to be saved again. */
export function keepsRows(files: Files, roles: Role[], given: Files): boolean {
  return !roles.includes("model") && (!roles.includes("table") || files.table?.name === given.table?.name);
}

/** Whether a workbook's scenario must wait for the user's word, since there is another already. */
export function holdsBack(draft: Draft, roles: Role[], scenario: Scenario | null): boolean {
  const own = Object.keys(draft.scenario).length > 0 && !same(draft.scenario, scenario);
  return !!scenario && own && !roles.includes("model") && !roles.includes("scenario");
}

/** The draft after opening or closing, where `scenario` is the one found in the `given` files. */
export function withFiles(draft: Draft, roles: Role[], given: Files, scenario: Scenario | null): Draft {
  const next = { ...draft, files: filesAfter(draft.files, roles, given) };
  const replaces = (role: Role) => roles.includes(role) && !!draft.files[role];
  const kept = keepsRows(draft.files, roles, given);
  if (!kept) Object.assign(next, NO_ROWS);
  if (roles.includes("model")) Object.assign(next, { scenario: {}, scenarioText: null });
  if (scenario && !holdsBack(draft, roles, scenario)) next.scenario = scenario;
  if (roles.includes("observations")) Object.assign(next, NO_TRIALS);
  // What is left behind stays among the recent work.
  const leaves = replaces("model") || replaces("observations") || (!kept && Object.keys(draft.edits).length > 0);
  if (leaves) next.id = crypto.randomUUID();

  if (given.model || given.table) next.view = ["Trials", "Search"].includes(draft.view) ? "Alternative" : draft.view;
  else if (given.observations) next.view = "Trials";
  else if (given.log) next.view = "Search";
  return next;
}

/** The names that must be looked for when the table changes, with the files that they belong to. */
export function namesToFollow({ files, namedIn, edits, aside, alternative, compared }: Draft) {
  const names = [...Object.keys(edits), alternative, compared].filter((name): name is string => !!name);
  return [
    { before: namedIn ?? only(files, OF_ROWS), names },
    ...aside.map((group) => ({ before: group.files, names: Object.keys(group.edits) })),
  ];
}

/** Every change with its alternative's new name, or else set aside. `found` answers `namesToFollow`. */
export function followed(draft: Draft, found: Record<string, string>[]): Partial<Draft> {
  const successor = (name: string | null, group = 0) => (name ? (entry(found[group], name) ?? null) : name);
  const groups = [{ files: namesToFollow(draft)[0]!.before, edits: draft.edits }, ...draft.aside];
  const edits = new Map<string, Edits>();
  const aside = groups.flatMap((group, at): Aside[] => {
    const left = Object.entries(group.edits).filter(([name, own]) => {
      const now = successor(name, at);
      return now === null || edits.has(now) || !edits.set(now, own);
    });
    return left.length ? [{ files: group.files, edits: Object.fromEntries(left) }] : [];
  });
  const [alternative, compared] = [successor(draft.alternative), successor(draft.compared)];
  return { edits: Object.fromEntries(edits), aside, alternative, compared, namedIn: null };
}

export const namesAside = ({ aside }: Pick<Draft, "aside">) => aside.flatMap(({ edits }) => Object.keys(edits));
