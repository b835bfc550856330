import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import { attributes, shortName } from "../model";
import { entry, withEntry } from "../records";
import { remembered } from "../store";
import { fold, whole } from "../text";
import { SearchField } from "./controls";
import { Icon } from "./Icon";

const MOST_ROWS = 1500;

export interface Line {
  attribute: string;
  depth: number;
  parent: number | null;
}

interface TreeProps<T extends Line> {
  /** Names the folding that is remembered. */
  name: string;
  /** Parents before their children. */
  lines: T[];
  /** It starts unfolded as deep as fits in this many rows. */
  room: number;
  onPick(line: T): void;
  cells(line: T): ComponentChildren;
  badges(line: T): ComponentChildren;
  classOf(line: T): string;
  /** Narrows the tree to these lines and their ancestors. */
  only?(line: T): boolean;
  tools?: ComponentChildren;
  head?: ComponentChildren;
}

/** A tree that folds and can be searched. The arrow keys move along its names. */
export function Tree<T extends Line>({ name, lines, room, only, ...props }: TreeProps<T>) {
  const [query, setQuery] = useState("");
  const [folding, setFolding] = remembered<{ depth?: number; own?: Record<string, boolean> }>(
    `model ${name} folds`,
    {},
  );
  const startDepth = useMemo(() => fittingDepth(lines, room), [lines, room]);
  const wanted = fold(query);
  const narrowed = !!wanted || !!only;
  const matches = (line: T) => !!wanted && fold(searchable(line.attribute)).includes(wanted);
  const isOpen = (line: T) =>
    narrowed || (entry(folding.own, line.attribute) ?? line.depth < (folding.depth ?? startDepth));
  const setOpen = (line: T, open: boolean) =>
    setFolding({ ...folding, own: withEntry(folding.own, line.attribute, open) });

  const shown = lines.map((line) => narrowed && (wanted ? matches(line) : only!(line)));
  if (narrowed) {
    for (let at = lines.length - 1; at > 0; at--) {
      const { parent } = lines[at]!;
      if (shown[at] && parent !== null) shown[parent] = true;
    }
  } else lines.forEach(({ parent }, at) => (shown[at] = parent === null || (shown[parent]! && isOpen(lines[parent]!))));
  const rows = [...lines.keys()].filter((at) => shown[at]);

  function navigate(event: KeyboardEvent, line: T, folds: boolean) {
    const row = (event.currentTarget as HTMLElement).closest("li")!;
    const next = { ArrowDown: row.nextElementSibling, ArrowUp: row.previousElementSibling }[event.key];
    if (next) next.querySelector<HTMLElement>(".name")!.focus();
    else if (folds && (event.key === "ArrowLeft" || event.key === "ArrowRight"))
      setOpen(line, event.key === "ArrowRight");
    else return;
    event.preventDefault();
  }

  return (
    <>
      <div class="tools">
        <SearchField label="Find an attribute" value={query} onChange={setQuery} />
        {props.tools}
        <button type="button" class="plain" disabled={narrowed} onClick={() => setFolding({ depth: lines.length })}>
          Unfold all
        </button>
        <button type="button" class="plain" disabled={narrowed} onClick={() => setFolding({ depth: 1 })}>
          Fold
        </button>
      </div>
      {props.head}
      <ul class="tree" aria-label="Attributes">
        {rows.slice(0, MOST_ROWS).map((at) => {
          const line = lines[at]!;
          const folds = lines[at + 1]?.parent === at;
          return (
            <li key={at} class={props.classOf(line)} aria-level={line.depth + 1} data-attribute={line.attribute}>
              <div class="branch" style={{ "--depth": line.depth }}>
                {folds && (
                  <button
                    type="button"
                    class="fold"
                    aria-label={`Parts of ${line.attribute}`}
                    aria-expanded={isOpen(line)}
                    disabled={narrowed}
                    onClick={() => setOpen(line, !isOpen(line))}
                  >
                    <Icon name="right" />
                  </button>
                )}
                <button
                  type="button"
                  class="name"
                  onClick={() => props.onPick(line)}
                  onKeyDown={(event) => navigate(event, line, folds && !narrowed)}
                >
                  {matches(line) ? <mark>{shortName(line.attribute)}</mark> : shortName(line.attribute)}
                </button>
                {props.badges(line)}
              </div>
              {props.cells(line)}
            </li>
          );
        })}
      </ul>
      {!rows.length && <p class="quiet padded">No attribute matches.</p>}
      {rows.length > MOST_ROWS && (
        <p class="quiet padded">{whole(rows.length - MOST_ROWS)} more lines. Fold or search to see them.</p>
      )}
    </>
  );
}

const searchable = (name: string) => `${shortName(name)}\n${attributes.value.get(name)?.description ?? ""}`;

function fittingDepth(lines: Line[], room: number): number {
  const depths = lines.map(({ depth }) => depth).sort((one, other) => one - other);
  return Math.max(1, (depths[room] ?? Infinity) - 1);
}
