import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import { attributes, shortName } from "../model";
import { entry, withEntry } from "../records";
import { remembered } from "../state/store";
import { fold, whole } from "../text";
import { SearchField } from "./controls";
import { Icon } from "./Icon";
import { fittingDepth, rowsOf, type Line, type Row } from "./treeRows";

const MOST_ROWS = 1500;

type Folds = Record<string, boolean>;

interface TreeProps<T extends Line> {
  /** Names the folding that is remembered. */
  name: string;
  /** Parents before their children. */
  lines: T[];
  /** It starts unfolded as deep as fits in this many rows. */
  room: number;
  onPick(line: T): void;
  /** Controls in here have a `tabIndex` of -1: the arrow keys reach them. */
  cells(line: T): ComponentChildren;
  badges(line: T): ComponentChildren;
  classOf(line: T): string;
  /** Narrows the tree to these lines and their ancestors. */
  only?(line: T): boolean;
  tools?: ComponentChildren;
  head?: ComponentChildren;
}

/** A tree that folds and can be searched. It is one tab stop, within which the arrow keys move. */
export function Tree<T extends Line>({ name, lines, room, only, ...props }: TreeProps<T>) {
  const [query, setQuery] = useState("");
  const [folding, setFolding] = remembered<{ depth?: number; own?: Folds }>(`model ${name} folds`, {});
  // What is unfolded among the hits of a search leaves the whole tree as it was.
  const [hitFolds, setHitFolds] = useState<Folds>({});
  const [stop, setStop] = useState(0);
  const startDepth = useMemo(() => fittingDepth(lines, room), [lines, room]);
  const wanted = fold(query);
  const inName = (line: T) => !!wanted && fold(shortName(line.attribute)).includes(wanted);
  const description = (line: T) => attributes.value.get(line.attribute)?.description ?? "";
  const inDescription = (line: T) => !!wanted && !inName(line) && fold(description(line)).includes(wanted);
  const narrowing = wanted ? (line: T) => inName(line) || inDescription(line) : only;

  const isOpen = (line: T) =>
    narrowing
      ? !!entry(hitFolds, line.attribute)
      : (entry(folding.own, line.attribute) ?? line.depth < (folding.depth ?? startDepth));
  const setOpen = (line: T, open: boolean) =>
    narrowing
      ? setHitFolds(withEntry(hitFolds, line.attribute, open))
      : setFolding({ ...folding, own: withEntry(folding.own, line.attribute, open) });
  const every = rowsOf(lines, isOpen, narrowing);
  const rows = every.slice(0, MOST_ROWS);
  const tabStop = (rows.findLast(({ at }) => at <= stop) ?? rows[0])?.at;

  function navigate(event: KeyboardEvent, { at, open }: Row) {
    const [line, item] = [lines[at]!, event.currentTarget as HTMLElement];
    const onName = (event.target as Element).matches(".name");
    if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
    if (onName && event.key === "ArrowRight" && open === false) setOpen(line, true);
    else if (onName && event.key === "ArrowLeft" && open && isOpen(line)) setOpen(line, false);
    else if (onName && event.key === "ArrowLeft") {
      item.parentElement!.querySelector<HTMLElement>(`[data-line="${line.parent}"] .name`)?.focus();
    } else if (!moveFocus(event, item)) return;
    event.preventDefault();
  }

  return (
    <>
      <div class="tools">
        <SearchField label="Find an attribute" value={query} onChange={(text) => (setQuery(text), setHitFolds({}))} />
        {props.tools}
        <button type="button" class="plain" disabled={!!narrowing} onClick={() => setFolding({ depth: lines.length })}>
          Unfold all
        </button>
        <button type="button" class="plain" disabled={!!narrowing} onClick={() => setFolding({ depth: 1 })}>
          Fold
        </button>
      </div>
      {props.head}
      <ul class="tree" aria-label="Attributes. The arrow keys move among them and their controls." tabIndex={-1}>
        {rows.map((row) => {
          const line = lines[row.at]!;
          return (
            <li
              key={row.at}
              class={props.classOf(line)}
              aria-level={line.depth + 1}
              data-attribute={line.attribute}
              data-line={row.at}
              onKeyDown={(event) => navigate(event, row)}
              onFocusIn={() => setStop(row.at)}
            >
              <div class="branch" style={{ "--depth": line.depth }}>
                {row.open !== undefined && (
                  <button
                    type="button"
                    class="fold"
                    tabIndex={-1}
                    data-repeats
                    aria-label={`Parts of ${line.attribute}`}
                    aria-expanded={row.open}
                    disabled={row.open && !isOpen(line)}
                    onClick={() => setOpen(line, !row.open)}
                  >
                    <Icon name="right" />
                  </button>
                )}
                <button
                  type="button"
                  class="name"
                  tabIndex={row.at === tabStop ? 0 : -1}
                  aria-expanded={row.open}
                  onClick={() => props.onPick(line)}
                >
                  {inName(line) ? <mark>{shortName(line.attribute)}</mark> : shortName(line.attribute)}
                </button>
                {props.badges(line)}
                {inDescription(line) && (
                  <mark class="tag" title={description(line)}>
                    in its description
                  </mark>
                )}
              </div>
              {props.cells(line)}
            </li>
          );
        })}
      </ul>
      {!rows.length && <p class="quiet padded">No attribute matches.</p>}
      {every.length > MOST_ROWS && (
        <p class="quiet padded">{whole(every.length - MOST_ROWS)} more lines. Fold or search to see them.</p>
      )}
    </>
  );
}

const controlsOf = (item: Element | null) => [
  ...(item?.querySelectorAll<HTMLElement>("button:not(.fold), input, select") ?? []),
];

/** Moves along a row, or to the same column of another. Tells whether the key was one for that. */
function moveFocus({ key, target }: KeyboardEvent, item: HTMLElement): boolean {
  const own = controlsOf(item);
  const place = own.indexOf(target as HTMLElement);
  if (target instanceof HTMLInputElement) {
    // Until the caret is at an end, these keys are the field's.
    const { selectionStart, selectionEnd, value } = target;
    if (key === "Home" || key === "End") return false;
    if ((key === "ArrowLeft" && selectionStart) || (key === "ArrowRight" && selectionEnd !== value.length))
      return false;
  }
  const column = (control: Element) => control.closest("li > *")!.classList[0];
  const inRow = (other: Element | null) => {
    const controls = controlsOf(other);
    return controls.find((control) => column(control) === column(target as Element)) ?? controls[0];
  };
  const moves: Record<string, () => HTMLElement | undefined> = {
    ArrowLeft: () => own[place - 1],
    ArrowRight: () => own[place + 1],
    ArrowUp: () => inRow(item.previousElementSibling),
    ArrowDown: () => inRow(item.nextElementSibling),
    Home: () => inRow(item.parentElement!.firstElementChild),
    End: () => inRow(item.parentElement!.lastElementChild),
  };
  const next = moves[key]?.();
  next?.focus();
  if (next instanceof HTMLInputElement) next.select();
  return key in moves;
}
