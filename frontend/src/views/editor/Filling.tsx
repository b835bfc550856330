/** Ways to settle many rules at once. */
import { useRef, useState } from "preact/hooks";
import { worstFirst, type Attribute } from "../../model";
import { Check, IconButton, NumberField, Select } from "../../parts/controls";
import { Form, options } from "./fields";
import { reweighed, type Sheet } from "./sheet";
import { edit } from "./state";

export function Condition({ of, example }: { of: Attribute; example: string }) {
  const values = worstFirst(of).map(({ name }) => name);
  const [when, setWhen] = useState("");
  const [chosen, setThen] = useState("");
  const then = values.includes(chosen) ? chosen : values[0]!;
  const enter = () => edit({ edit: "with_rule", attribute: of.attribute, when, then, derive: true });
  return (
    <Form onSubmit={async () => (await enter()) && setWhen("")}>
      When
      <input
        aria-label="Condition"
        placeholder={example}
        value={when}
        onInput={(event) => setWhen(event.currentTarget.value)}
      />
      then
      <Select label="Its result" value={then} options={options(values)} onChange={setThen} />
      <button disabled={!when.trim()}>Enter</button>
    </Form>
  );
}

export function Filling({ attribute, values, sheet }: { attribute: string; values: string[]; sheet: Sheet }) {
  const { filling, ends } = sheet;
  const fill = (more: object) => ({ edit: "with_filling", attribute, ...more });
  // Weights need two rules to draw their line through.
  const anchors = { edit: "with_rules", attribute, rows: ends, results: [values[0], values.at(-1)], derive: true };

  function weigh(on: boolean) {
    edit([...(on && !sheet.entered ? [anchors] : []), fill({ weights: on ? sheet.arguments.map(() => 1) : [] })]);
  }

  return (
    <>
      <div class="row filling">
        <span class="quiet">Derive the other rules by</span>
        <Check checked={filling.dominance} onChange={(dominance) => edit(fill({ dominance }))}>
          Dominance
        </Check>
        {ends && sheet.arguments.length > 1 && (
          <Check checked={filling.weights.length > 0} onChange={weigh}>
            Weights
          </Check>
        )}
        {filling.weights.length > 0 && (
          <Select
            label="Rounding"
            value={filling.rounding < 0 ? "-1" : "1"}
            options={[
              ["-1", "Halves go down"],
              ["1", "Halves go up"],
            ]}
            onChange={(rounding) => edit(fill({ rounding: Number(rounding) }))}
          />
        )}
      </div>
      {filling.weights.length > 0 && <Sliders attribute={attribute} sheet={sheet} />}
      {filling.weights.length > 0 && ends && sheet.entered > 2 && (
        <div class="row">
          <button
            type="button"
            class="link"
            onClick={() => edit([{ edit: "without_rule", attribute, derive: true }, anchors])}
          >
            Let the weights decide all rules between the worst and the best
          </button>
        </div>
      )}
    </>
  );
}

/** The rules follow while a slider moves, and one drag is one step. */
function Sliders({ attribute, sheet }: { attribute: string; sheet: Sheet }) {
  const [moved, setMoved] = useState<{ weights: number[]; done?: Sheet }>();
  const drag = useRef({ run: crypto.randomUUID(), sending: false, next: null as number[] | null }).current;
  const latest = useRef(sheet);
  latest.current = sheet;
  // What was dragged stays on show until the rules that follow from it arrive.
  const weights = moved && (!moved.done || moved.done === sheet) ? moved.weights : sheet.filling.weights;

  async function slide(at: number, share: number) {
    drag.next = reweighed(weights, at, share);
    setMoved({ weights: drag.next });
    if (drag.sending) return;
    drag.sending = true;
    let made = false;
    while (drag.next) {
      const wanted = drag.next;
      drag.next = null;
      made = await edit({ edit: "with_filling", attribute, weights: wanted }, { run: drag.run });
    }
    drag.sending = false;
    setMoved((now) => (made && now ? { ...now, done: latest.current } : undefined));
  }

  const begin = () => (drag.run = crypto.randomUUID());
  return (
    <div class="sliders">
      {sheet.arguments.map((name, at) => (
        <label>
          <span>{name}</span>
          <input
            type="range"
            aria-label={`Weight of ${name}`}
            value={Math.round(weights[at] ?? 0)}
            onPointerDown={begin}
            onFocus={begin}
            onInput={(event) => slide(at, event.currentTarget.valueAsNumber)}
          />
          <span>{Math.round(weights[at] ?? 0)}%</span>
        </label>
      ))}
    </div>
  );
}

export function Thresholds({ attribute, cuts }: { attribute: string; cuts: NonNullable<Sheet["cuts"]> }) {
  const set = (next: typeof cuts) =>
    edit({
      edit: "with_thresholds",
      attribute,
      cuts: next.toSorted((one, other) => one.at - other.at).map((cut) => [cut.at, cut.closes_below]),
    });
  return (
    <ul class="stack" aria-label="Thresholds">
      {cuts.map((cut, place) => (
        <li class="row">
          <NumberField
            label={`Threshold ${place + 1}`}
            kind="signed"
            value={cut.at}
            onChange={(at) => typeof at === "number" && set(cuts.with(place, { ...cut, at }))}
          />
          <Check
            checked={cut.closes_below}
            onChange={(closes_below) => set(cuts.with(place, { ...cut, closes_below }))}
          >
            belongs to the interval below
          </Check>
          <IconButton
            icon="bin"
            label={`Delete threshold ${place + 1}`}
            onClick={() => set(cuts.toSpliced(place, 1))}
          />
        </li>
      ))}
      <li class="row">
        <NumberField
          label="New threshold"
          placeholder="Add"
          kind="signed"
          value={undefined}
          onChange={(at) => typeof at === "number" && set([...cuts, { at, closes_below: true }])}
        />
        <small>Thresholds cut the number into intervals, each with a rule.</small>
      </li>
    </ul>
  );
}
