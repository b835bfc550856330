/** Lays out what the library says of a result, and adds no words to it. */
import type { Block, Card, Entry, Grid, Listing, Section, Styled, Text } from "../document";
import { attributes, shortName, valueCalled } from "../model";
import type { Answer } from "../requests";
import type { Plan } from "../types";
import { Chart } from "./Chart";
import { Await, Table } from "./feedback";
import { Icon } from "./Icon";
import { Value, valueText } from "./Value";

/** What a view lets the user do with a document. */
export interface Hooks {
  selected?: Plan;
  onSelect?(plan: Plan): void;
  onApply?(plan: Plan): void;
  /** Makes attributes' names links. */
  onPick?(attribute: string): void;
  /** Its names are not those of the open model, so its values have no scale. */
  foreign?: boolean;
}

type Part<T> = { block: T; hooks: Hooks };

export function Document({ blocks, ...hooks }: { blocks: Block[] } & Hooks) {
  return (
    <>
      {runs(blocks.filter(isShown)).map((run) => {
        const shown = run.map((block) => <AnyBlock block={block} hooks={hooks} />);
        return run[0]!.kind === "Card" ? <div class="plans">{shown}</div> : shown;
      })}
    </>
  );
}

/** A document that has been asked for. */
export function AwaitDocument({ answer, label, ...hooks }: { answer: Answer<Block[]>; label: string } & Hooks) {
  return (
    <Await answer={answer} label={label}>
      {(blocks) => <Document blocks={blocks} {...hooks} />}
    </Await>
  );
}

function isShown(block: Block): boolean {
  if (block.kind === "Text") return !!block.text;
  if (block.kind === "Listing") return block.entries.length > 0;
  return block.kind !== "Grid" || block.rows.length > 0;
}

/** Cards that follow each other stand side by side. */
function runs(blocks: Block[]): Block[][] {
  const found: Block[][] = [];
  blocks.forEach((block, at) => {
    if (block.kind === "Card" && blocks[at - 1]?.kind === "Card") found.at(-1)!.push(block);
    else found.push([block]);
  });
  return found;
}

function AnyBlock({ block, hooks }: Part<Block>) {
  switch (block.kind) {
    case "Text":
      return <TextBlock block={block} />;
    case "Listing":
      return <ListingBlock block={block} hooks={hooks} />;
    case "Grid":
      return <GridBlock block={block} hooks={hooks} />;
    case "Picture":
      return <Chart specification={block.chart} />;
    case "Card":
      return <CardBlock block={block} hooks={hooks} />;
    case "Section":
      return <SectionBlock block={block} hooks={hooks} />;
  }
}

function TextBlock({ block: { text, tone } }: { block: Text }) {
  if (tone === "strong") return <h3>{text}</h3>;
  if (!tone || tone === "quiet") return <p class={`text ${tone ?? ""}`}>{text}</p>;
  return (
    <div class={`note ${tone}`}>
      <Icon name={tone === "good" ? "check" : "alert"} />
      <p>{text}</p>
    </div>
  );
}

function SectionBlock({ block: { title, tag, layout, blocks }, hooks }: Part<Section>) {
  return (
    <div class={layout ?? "section stack"} aria-live={layout === "summary" ? "polite" : undefined}>
      {title && (
        <h3>
          {title} {tag && <span class="tag">{tag}</span>}
        </h3>
      )}
      <Document blocks={blocks} {...hooks} />
    </div>
  );
}

function CardBlock({ block: { title, tag, tone, figures, detail, blocks, subject: plan }, hooks }: Part<Card>) {
  const { onSelect, onApply } = hooks;
  const selected = !!plan && plan === hooks.selected;
  const select = plan && onSelect && (() => onSelect(plan));
  const [main, ...others] = figures;
  return (
    <article class={`plan ${selected ? "selected" : ""}`} onClick={select}>
      <header>
        <h3>
          {select ? (
            <label class="check">
              <input type="radio" name="plan" checked={selected} onChange={select} /> {title}
            </label>
          ) : (
            title
          )}
        </h3>
        {tag && <span class={`tag ${tone ?? ""}`}>{tag}</span>}
      </header>
      <div class="offer">
        <p class="cost">
          <span>
            {main?.[0]} <b>{main?.[1]}</b>
          </span>
          <small>{detail}</small>
          {/* Where a path is shown, it ends in the outcome. */}
          {!plan?.effects && others.map((figure) => <small>{figure.join(" ")}</small>)}
        </p>
        {plan && onApply && (
          <button
            type="button"
            class={selected ? "primary" : undefined}
            aria-label={`Apply ${title}`}
            onClick={() => onApply(plan)}
          >
            Apply
          </button>
        )}
      </div>
      <Document blocks={blocks} {...hooks} />
    </article>
  );
}

function ListingBlock({ block: { label, entries, layout, between = ", " }, hooks }: Part<Listing>) {
  if (layout === "inline") return <p>{`${label} ${entries.map(({ text }) => text).join(between)}.`}</p>;
  if (layout === "changes") {
    return (
      <ol class="path">
        {entries.map((entry) => (
          <li class={entry.name ? "change" : "action"}>
            <b title={entry.about}>{entry.name ?? entry.text}</b>
            {entry.name && <Move entry={entry} hooks={hooks} />}
            <Remarks entry={entry} />
          </li>
        ))}
      </ol>
    );
  }
  if (layout === "effects") return <Effects label={label} entries={entries} />;
  return (
    <div class="listing">
      {label && <h3>{label.replace(/\s*:$/, "")}</h3>}
      {layout === "tiles" ? <Tiles entries={entries} /> : <Lines entries={entries} hooks={hooks} />}
    </div>
  );
}

function Effects({ label, entries }: { label: string; entries: Entry[] }) {
  const short = entries.map(({ name = "" }) => shortName(name));
  const isDistinct = (at: number) => short.indexOf(short[at]!) === short.lastIndexOf(short[at]!);
  return (
    <ol class="path" aria-label={label}>
      {entries.map(({ text, name, value, warning }, at) => (
        <li class="effect" title={text}>
          <span>{isDistinct(at) ? short[at] : name}</span>
          <span class="to">
            {warning && <Icon name="fall" label={warning} />} {value}
          </span>
        </li>
      ))}
    </ol>
  );
}

function Tiles({ entries }: { entries: Entry[] }) {
  return (
    <dl class="figures">
      {entries.map(({ name, value, meaning }) => (
        <div class="figure">
          <dt>{name}</dt>
          <dd>
            {value} {meaning && <small>({meaning})</small>}
          </dd>
        </div>
      ))}
    </dl>
  );
}

function Lines({ entries, hooks }: { entries: Entry[]; hooks: Hooks }) {
  function line(entry: Entry) {
    const { text, name, value, meaning, warning, parts } = entry;
    if (!name) return <li>{text}</li>;
    if (!value) {
      return (
        <li>
          <Name of={name} onPick={hooks.onPick} /> {warning && <span class="tag">{warning}</span>} {meaning}
        </li>
      );
    }
    const pair = (
      <>
        <span>
          {name} <Remarks entry={entry} />
        </span>
        <Move entry={entry} hooks={hooks} />
      </>
    );
    if (!parts) return <li class="pair">{pair}</li>;
    return (
      <li class="rule">
        <Lines entries={parts} hooks={hooks} />
        <Icon name="arrow" label="Then" />
        <div class="then">{pair}</div>
      </li>
    );
  }
  return <ul>{entries.map(line)}</ul>;
}

function Remarks({ entry: { remarks = [], warning } }: { entry: Entry }) {
  const said = [...remarks, warning].filter(Boolean);
  return said.length ? <small>{said.join(" · ")}</small> : null;
}

/** An entry's value, after the one that it replaces. */
function Move({ entry: { name, before, value, meaning }, hooks }: { entry: Entry; hooks: Hooks }) {
  const place = hooks.foreign ? undefined : attributes.value.get(name!);
  return (
    <span class="move">
      {before && (
        <span class="before">
          {valueText(place, valueCalled(place, before))} <Icon name="arrow" label="to" />
        </span>
      )}
      <Value of={place?.attribute} is={valueCalled(place, value!)} meaning={meaning} />
    </span>
  );
}

export function Name({ of, onPick }: { of: string; onPick: Hooks["onPick"] }) {
  if (!onPick || !attributes.value.has(of)) return <>{of}</>;
  return (
    <button type="button" class="link lines" onClick={() => onPick(of)}>
      {of}
    </button>
  );
}

function GridBlock({ block: { title, header, rows }, hooks }: Part<Grid>) {
  return (
    <>
      {title && <h3>{title}</h3>}
      <Table label={title ?? header.join(", ")} head={header}>
        {rows.map(([first, ...others]) => (
          <tr>
            <th scope="row">
              <Cell block={first!} hooks={hooks} />
            </th>
            {others.map((cell) => (
              <td>
                <Cell block={cell} hooks={{ ...hooks, onPick: undefined }} />
              </td>
            ))}
          </tr>
        ))}
      </Table>
    </>
  );
}

function Cell({ block, hooks }: Part<string | Styled>) {
  if (typeof block === "string") return <Name of={block} onPick={hooks.onPick} />;
  const { text, tone, depth, share, of, blocks } = block;
  if (blocks) return <Document blocks={blocks} {...hooks} />;
  if (of) return <Value of={of} is={valueCalled(attributes.value.get(of), text)} />;
  return (
    <span class={share === undefined ? `cell ${tone ?? ""}` : "bar"} style={{ "--depth": depth, "--share": share }}>
      {share !== undefined && <i />}
      <span>{text}</span>
    </span>
  );
}
