/** The table of rules, worked by keyboard as a spreadsheet is. */
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { attributes, isOrdered, worstFirst, type Attribute } from "../../model";
import { Check, Pager } from "../../parts/controls";
import { Problem } from "../../parts/feedback";
import { memo } from "../../parts/memo";
import { Value } from "../../parts/Value";
import { remembered } from "../../state/store";
import { fold, whole } from "../../text";
import { Condition, Filling, Thresholds } from "./Filling";
import { copied, type Sheet, type SheetRow } from "./sheet";
import { edit, pending, request, useSteady } from "./state";

const PAGE = 150;
const JUMP = 10;
const pageOf = (row: number) => row - (row % PAGE);

interface GridProps {
  of: Attribute;
  /** Takes the keyboard once it is drawn. */
  focused: boolean;
  /** Goes on to another table, if one is unfinished. */
  onward?: { name: string; go(): void };
}

export function RuleGrid({ of, focused, onward }: GridProps) {
  const { attribute } = of;
  const [leads, setLeads] = remembered("rules lead", true);
  // Without a selection, the cursor is on the most telling rule.
  const [selection, setSelection] = useState<{ anchor: number; cursor: number } | null>(null);
  const resting = useRef(0);
  const answer = useSteady<Sheet>("editor/sheet", {
    attribute,
    around: selection && pageOf(selection.cursor),
    size: PAGE,
  });
  const table = useRef<HTMLDivElement>(null);
  const sheet = answer.data;
  const within = (row: number) => Math.max(0, Math.min(row, (sheet?.total ?? 1) - 1));
  const cursor = within(selection?.cursor ?? sheet?.telling ?? (resting.current < PAGE ? resting.current : 0));
  resting.current = cursor;
  useLayoutEffect(() => void (focused && table.current?.focus()), [!sheet]);
  useLayoutEffect(() => {
    if (document.activeElement !== table.current) return;
    table.current!.querySelector(".cursor")?.scrollIntoView({ block: "nearest" });
  }, [cursor, sheet?.start]);
  if (answer.error) return <Problem text={answer.error} />;
  if (!sheet) return <div aria-busy={!answer.cancelled} />;

  const anchor = within(selection?.anchor ?? cursor);
  const [first, last] = [Math.min(anchor, cursor), Math.max(anchor, cursor)];
  const rows = Array.from({ length: last - first + 1 }, (_, at) => first + at);
  const values = worstFirst(of).map(({ name }) => name);
  const busy = answer.stale || pending.value > 0;

  /** A selection stays on one page, so that all of it can be seen. */
  function moveTo(row: number, extend = false) {
    const to = within(row);
    const page = pageOf(anchor);
    setSelection(
      extend ? { anchor, cursor: Math.max(page, Math.min(to, page + PAGE - 1)) } : { anchor: to, cursor: to },
    );
  }

  const set = (rows: number[], results: (string | string[] | null)[]) =>
    edit({ edit: "with_rules", attribute, rows, results, derive: true });

  function enter(result: string | null) {
    // The rule that comes next is not known yet, so this cannot be meant for it.
    if (!selection && busy) return;
    set(rows, Array(rows.length).fill(result));
    if (result === null || rows.length > 1) setSelection({ anchor, cursor });
    else if (selection || !leads || sheet!.telling === null) moveTo(cursor + 1);
  }

  /** Derived rules become entered ones, with the results that they show. */
  function keep() {
    const settled = rows.filter((row) => sheet!.rows[row - sheet!.start]?.then.length === 1);
    if (busy || !settled.length) return;
    set(
      settled,
      settled.map((row) => sheet!.rows[row - sheet!.start]!.then[0]!),
    );
  }

  function onKeyDown(event: KeyboardEvent) {
    const { key, shiftKey } = event;
    const command = event.ctrlKey || event.metaKey;
    const moves = new Map([
      ["ArrowDown", cursor + 1],
      ["ArrowUp", cursor - 1],
      ["PageDown", cursor + JUMP],
      ["PageUp", cursor - JUMP],
      ["Home", 0],
      ["End", sheet!.total],
    ]);
    const starting = key.length === 1 && fold(key) ? values.filter((name) => fold(name).startsWith(fold(key))) : [];
    // On a French keyboard, the row of digits gives letters such as "é".
    const digit = /^[1-9]$/.exec(key)?.[0] ?? /^Digit([1-9])$/.exec(event.code)?.[1];
    if (moves.has(key)) moveTo(moves.get(key)!, shiftKey);
    else if (command && key.toLowerCase() === "a") {
      setSelection({ anchor: sheet!.start + sheet!.rows.length - 1, cursor: sheet!.start });
    } else if (command || event.altKey) return;
    else if (key === "Delete" || key === "Backspace") enter(null);
    else if (key === "=") keep();
    else if (key === "Enter") next();
    else if (digit) Number(digit) <= values.length && enter(values[Number(digit) - 1]!);
    else if (starting.length === 1) enter(starting[0]!);
    else return;
    event.preventDefault();
  }

  function next() {
    if (sheet!.undecided) setSelection(null);
    else if (!busy) onward?.go();
  }

  const inGrid = (act: () => void) => () => (act(), table.current!.focus({ preventScroll: true }));
  const nextConflict = sheet.conflicts.find((row) => row > cursor) ?? sheet.conflicts[0];
  return (
    <div class="stack rules" aria-busy={busy}>
      {sheet.cuts && <Thresholds attribute={attribute} cuts={sheet.cuts} />}
      <div class="row keys" role="group" aria-label="Result of the selected rules">
        {values.map((name, at) => (
          <button type="button" data-repeats onClick={inGrid(() => enter(name))}>
            {at < 9 && <kbd>{at + 1}</kbd>} {name}
          </button>
        ))}
        <button type="button" class="plain" title="Let them be derived" onClick={inGrid(() => enter(null))}>
          <kbd>Del</kbd> Clear
        </button>
        <button type="button" class="plain" title="Count their results as entered" onClick={inGrid(keep)}>
          <kbd>=</kbd> Keep
        </button>
      </div>
      <div
        ref={table}
        class="sheet"
        role="grid"
        aria-label="Rules"
        aria-multiselectable
        aria-rowcount={sheet.total + 1}
        aria-activedescendant={pageOf(cursor) === sheet.start ? `rule-${cursor}` : undefined}
        tabIndex={0}
        onKeyDown={onKeyDown}
        onClick={({ target, shiftKey }) => {
          const row = (target as Element).closest<HTMLElement>("[data-rule]");
          if (row) moveTo(Number(row.dataset.rule), shiftKey);
        }}
      >
        <table role="presentation">
          <thead>
            <tr role="row" aria-rowindex={1}>
              {["No.", ...sheet.arguments, attribute, "Is"].map((name) => (
                <th role="columnheader">{name}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {sheet.rows.map((rule, at) => {
              const row = sheet.start + at;
              const selected = first <= row && row <= last;
              return (
                <Row of={attribute} row={row} rule={rule} values={values} selected={selected} at={row === cursor} />
              );
            })}
          </tbody>
        </table>
      </div>
      <Clipboard
        grid={table}
        copy={() => copied(sheet, attribute, first, last)}
        paste={(text) => request("paste", { attribute, text, first, last })}
      />
      <div class="row spread">
        <p class="row tally" role="status">
          <span>{whole(sheet.entered)} entered</span>
          <span>{whole(sheet.total - sheet.entered - sheet.undecided)} derived</span>
          {sheet.undecided > 0 && (
            <button type="button" class="link" onClick={inGrid(next)}>
              {whole(sheet.undecided)} undecided
            </button>
          )}
          {nextConflict !== undefined && (
            <button type="button" class="link bad" onClick={inGrid(() => moveTo(nextConflict))}>
              {whole(sheet.conflicts.length)} in conflict
            </button>
          )}
          {!sheet.undecided && onward && (
            <button type="button" class="link" onClick={onward.go}>
              <kbd>Enter</kbd> Go on to {onward.name}
            </button>
          )}
        </p>
        {sheet.total > PAGE && <Pager start={sheet.start} size={PAGE} total={sheet.total} onChange={moveTo} />}
      </div>
      <Filling attribute={attribute} values={values} sheet={sheet} />
      <Condition of={of} example={example(sheet.arguments[0]!)} />
      <Check checked={leads} onChange={setLeads}>
        Lead me to the rule that settles most
      </Check>
    </div>
  );
}

function example(argument: string): string {
  const place = attributes.value.get(argument);
  return place?.values.length && !place.continuous
    ? `${argument} ${isOrdered(place) ? "<=" : "="} ${worstFirst(place)[0]!.name}`
    : "";
}

interface RowProps {
  of: string;
  row: number;
  rule: SheetRow;
  values: string[];
  selected: boolean;
  at: boolean;
}

const Row = memo(({ of, row, rule: { when, then, entered, conflict }, values, selected, at }: RowProps) => {
  const state = conflict !== null ? "conflict" : entered ? "entered" : then.length > 1 ? "undecided" : "derived";
  return (
    <tr
      id={`rule-${row}`}
      role="row"
      class={`${state} ${at ? "cursor" : ""}`}
      data-rule={row}
      aria-rowindex={row + 2}
      aria-selected={selected}
    >
      <td role="gridcell">{row + 1}</td>
      {when.map((value) => (
        <td role="gridcell">{value}</td>
      ))}
      <td role="gridcell">
        {then.length === values.length && then.length > 1 ? "any" : <Value of={of} is={then[1] ? then : then[0]!} />}
      </td>
      <td role="gridcell">{conflict === null ? state : `in conflict with ${conflict + 1}`}</td>
    </tr>
  );
});

interface ClipboardProps {
  grid: { current: HTMLElement | null };
  copy(): string;
  paste(text: string): void;
}

/** Browsers send these events to the document unless a text field has the focus. */
function Clipboard({ grid, copy, paste }: ClipboardProps) {
  useLayoutEffect(() => {
    const listening = new AbortController();
    for (const type of ["copy", "paste"] as const) {
      const listener = (event: ClipboardEvent) => {
        if (document.activeElement !== grid.current) return;
        event.preventDefault();
        if (type === "copy") event.clipboardData!.setData("text/plain", copy());
        else paste(event.clipboardData!.getData("text/plain"));
      };
      document.addEventListener(type, listener, { signal: listening.signal });
    }
    return () => listening.abort();
  });
  return null;
}
