import { useState } from "preact/hooks";
import type { Block } from "../../document";
import { attributes, type Attribute } from "../../model";
import { Field, Select } from "../../parts/controls";
import { AwaitDocument } from "../../parts/Document";
import { Icon } from "../../parts/Icon";
import { withMember } from "../../records";
import { useAnswer } from "../../requests";
import { remembered } from "../../state/store";
import { Picker } from "../alternative/Picker";
import { options } from "./fields";

const KINDS = ["Bars", "Scatter", "Radar", "Rules"];

/** The first level under an attribute that has so many, or the deepest. */
function level(top: Attribute, least: number): string[] {
  const below = (name: string) => attributes.value.get(name)!.arguments;
  let names = [top.attribute];
  while (names.length < least && names.some((name) => below(name).length)) {
    names = [...new Set(names.flatMap((name) => (below(name).length ? below(name) : [name])))];
  }
  return names;
}

/** The charts of DEXi, at first for this attribute and those under it. */
export function Charts({ of }: { of: Attribute }) {
  const [kind, setKind] = remembered("chart kind", "Bars");
  const [names, setNames] = remembered<string[]>("model table charted", []);
  const [own, setOwn] = useState<string[]>();
  const [picking, setPicking] = useState(false);
  const every = [...attributes.value.values()].filter(({ evaluable }) => evaluable).map((each) => each.attribute);
  const usual = {
    Scatter: [...new Set([...level(of, 2), ...every]), of.attribute].slice(0, 2),
    Radar: level(of, 3),
  }[kind];
  const chosen = own ?? usual ?? [of.attribute];
  const answer = useAnswer<Block[]>("model/chart", { kind, attributes: chosen, names });
  const chips = (list: string[], set: (list: string[]) => void) =>
    list.map((name) => (
      <button type="button" aria-label={`Leave out ${name}`} onClick={() => set(withMember(list, name, false))}>
        {name} <Icon name="close" />
      </button>
    ));
  return (
    <>
      <div class="row">
        <Field label="Chart">
          <Select value={kind} options={options(KINDS)} onChange={(next) => (setOwn(undefined), setKind(next))} />
        </Field>
        {kind === "Scatter" &&
          ["Across", "Up"].map((label, at) => (
            <Field label={label}>
              <Select
                value={chosen[at] ?? ""}
                options={options(every)}
                onChange={(to) => setOwn(chosen.with(at, to))}
              />
            </Field>
          ))}
      </div>
      {kind === "Radar" && (
        <div class="row">
          {chips(chosen, setOwn)}
          <Select
            label="Add an attribute"
            value=""
            options={[["", "Add an attribute…"], ...options(every.filter((name) => !chosen.includes(name)))]}
            onChange={(name) => setOwn([...chosen, name])}
          />
        </div>
      )}
      {kind !== "Rules" && (
        <div class="row">
          {chips(names, setNames)}
          <button type="button" class="link" onClick={() => setPicking(true)}>
            {names.length ? "Add an alternative…" : "Choose the alternatives…"}
          </button>
        </div>
      )}
      <AwaitDocument answer={answer} label="Drawing" />
      {picking && (
        <Picker
          title="Add to the chart"
          onPick={(name) => name && setNames(withMember(names, name, true))}
          onClose={() => setPicking(false)}
        />
      )}
    </>
  );
}
