import { useRef, useState } from "preact/hooks";
import type { Block } from "../document";
import { attributes, goal, shortName, worstFirst, type Attribute } from "../model";
import { Check, Tabs } from "../parts/controls";
import { AwaitDocument, Name } from "../parts/Document";
import { Icon } from "../parts/Icon";
import { Tree } from "../parts/Tree";
import { remembered } from "../state/store";
import { count } from "../text";
import type { Description } from "../types";
import { Arrange } from "./editor/Arrange";
import { Changes } from "./editor/Changes";
import { Charts } from "./editor/Charts";
import { TextField } from "./editor/fields";
import { Fitting } from "./editor/Fitting";
import { MergedRules } from "./editor/MergedRules";
import { Outline } from "./editor/Outline";
import { renamed } from "./editor/renaming";
import { RuleGrid } from "./editor/RuleGrid";
import { ScaleEditor } from "./editor/ScaleEditor";
import { edit, pick, picked, useSteady } from "./editor/state";

const TABS = ["Edit", "Charts"] as const;
const WHOLE_TABS = ["Overview", "Observations"] as const;
const UNFINISHED = ["no rules", "missing rules", "interval rules"];
const wholeTab = () => remembered<(typeof WHOLE_TABS)[number]>("model tab", "Overview");

/** Whether the check against observations is shown. It has its own notes on the table, whose columns it uses. */
export const observing = () => wholeTab()[0] === "Observations" && !attributes.value.has(picked.value ?? "");

export function ModelView({ model }: { model: Description }) {
  const attribute = attributes.value.get(picked.value ?? "");
  const usable = attributes.value.get(goal.value ?? "")?.evaluable ? goal.value : null;
  const suspect = new Set(model.findings.map((finding) => finding.attribute));
  // The keyboard follows from one unfinished table to the next.
  const led = useRef<string>(undefined);
  const unfinished = model.findings.findLast(
    (finding) => UNFINISHED.includes(finding.kind) && finding.attribute !== picked.value,
  )?.attribute;
  const onward =
    unfinished === undefined ? undefined : { name: unfinished, go: () => pick((led.current = unfinished)) };
  return (
    <div class="split model">
      <section class="card pane" aria-label="Tree">
        <Tree
          name="whole"
          lines={model.attributes}
          room={130}
          onPick={(line) => {
            led.current = undefined;
            pick(line.attribute);
            document.getElementById("details")!.scrollIntoView({ block: "nearest" });
          }}
          classOf={(line) => `${line.kind} ${line.attribute === picked.value ? "picked" : ""}`}
          badges={(line) => (
            <>
              {line.kind === "link" && <Icon name="link" label="A link" />}
              {line.attribute === model.goal && <span class="tag">goal</span>}
              {suspect.has(line.attribute) && <Icon name="alert" label="Worth knowing" />}
            </>
          )}
          cells={(line) => (
            <span class="scale-line">
              {worstFirst(line)
                .map(({ name }) => name)
                .join(" · ")}
            </span>
          )}
        />
      </section>
      <section id="details" class="card pane padded stack" aria-label="Details" tabIndex={0}>
        {attribute ? (
          <Details
            key={attribute.attribute}
            attribute={attribute}
            model={model}
            goal={usable}
            onward={onward}
            led={led.current === attribute.attribute}
          />
        ) : (
          <Overview model={model} goal={usable} onward={onward} />
        )}
      </section>
      <Changes />
    </div>
  );
}

interface DetailsProps {
  model: Description;
  /** Null where none can be evaluated. */
  goal: string | null;
  onward: { name: string; go(): void } | undefined;
}

function Overview({ model, goal, onward }: DetailsProps) {
  const blank = !model.attributes.length;
  const answer = useSteady<Block[]>("model/overview", blank ? null : { goal });
  const begun = useRef(blank);
  const [tab, setTab] = wholeTab();
  const heading = (
    <div class="row heading-row">
      <h2 class="title">{model.name}</h2>
      {!blank && <Tabs label="The whole model" names={WHOLE_TABS} current={tab} onChange={setTab} />}
    </div>
  );
  if (tab === "Observations" && !blank) {
    return (
      <>
        {heading}
        <Fitting />
      </>
    );
  }
  return (
    <>
      {heading}
      {blank && <Outline under={null} first />}
      {onward && (
        <div class="row">
          <button
            type="button"
            class="primary"
            ref={(button) => void (button && begun.current && ((begun.current = false), button.focus()))}
            onClick={onward.go}
          >
            Enter the rules of {onward.name}
          </button>
        </div>
      )}
      {!blank && <AwaitDocument answer={answer} label="Weighing the inputs" onPick={pick} />}
      <h3>Name and description</h3>
      <Naming attribute={null} name={model.name} description={model.description} />
      {!blank && (
        <details>
          <summary>Add attributes at the top</summary>
          <Outline under={null} />
        </details>
      )}
    </>
  );
}

function Naming({ attribute, name, description }: { attribute: string | null; name: string; description: string }) {
  const rename = (to: string) =>
    edit(
      { edit: "with_name", attribute, name: to },
      { also: (now) => (attribute === null ? {} : renamed(now, attribute, to.trim())) },
    );
  return (
    <div class="naming">
      <TextField label="Name" value={name} onChange={rename} />
      <TextField
        label="Description"
        placeholder="Description"
        lines
        value={description}
        onChange={(description) => edit({ edit: "with_description", attribute, description })}
      />
    </div>
  );
}

function Details({ attribute, model, goal, onward, led }: DetailsProps & { attribute: Attribute; led: boolean }) {
  const name = attribute.attribute;
  const [tab, setTab] = remembered<(typeof TABS)[number]>("details tab", "Edit");
  const [merging, setMerged] = useState(false);
  const merged = merging && attribute.rules > 0;
  const weights = useSteady<Block[]>("model/attribute", { name, goal });
  return (
    <>
      <button type="button" class="plain back" onClick={() => pick(null)}>
        <Icon name="left" /> {model.name}
      </button>
      <div class="row heading-row">
        <h2 class="title">{name}</h2>
        <Tabs label="Details" names={TABS} current={tab} onChange={setTab} />
        <Arrange of={attribute} />
      </div>
      {tab === "Charts" ? (
        <Charts of={attribute} />
      ) : (
        <>
          <Naming attribute={name} name={shortName(name)} description={attribute.description} />
          <ScaleEditor of={attribute} />
          {attribute.arguments.length > 0 && (
            <>
              <div class="row spread">
                <h3>{attribute.rules ? count(attribute.rules, "rule") : "Rules"}</h3>
                {attribute.rules > 0 && (
                  <Check checked={merged} onChange={setMerged}>
                    Merge rules that agree
                  </Check>
                )}
              </div>
              {merged ? <MergedRules name={name} /> : <RuleGrid of={attribute} focused={led} onward={onward} />}
            </>
          )}
          {model.findings
            .filter((finding) => finding.attribute === name && !UNFINISHED.includes(finding.kind))
            .map((finding) => (
              <div class="note warning">
                <Icon name="alert" />
                <p>{finding.message}</p>
              </div>
            ))}
          <AwaitDocument answer={weights} label="Weighing the arguments" onPick={pick} />
          {attribute.usedBy.length > 0 && (
            <p class="row">
              <span class="quiet">Feeds into</span>
              {attribute.usedBy.map((parent) => (
                <Name of={parent} onPick={pick} />
              ))}
            </p>
          )}
          {!attribute.continuous && (
            <details>
              <summary>Add attributes under it</summary>
              <Outline under={name} />
            </details>
          )}
        </>
      )}
    </>
  );
}
