import { useState } from "preact/hooks";
import { useAnswer } from "../requests";
import { attributes, goal, worstFirst, type Attribute } from "../model";
import { Check, Pager } from "../parts/controls";
import type { Block } from "../document";
import { AwaitDocument, Name } from "../parts/Document";
import { Await, Table } from "../parts/feedback";
import { Icon } from "../parts/Icon";
import { Tree } from "../parts/Tree";
import { Value } from "../parts/Value";
import { remembered } from "../state/store";
import { count } from "../text";
import type { Description, Outcome } from "../types";

const RULES_A_PAGE = 100;

interface Rules {
  arguments: string[];
  rules: { when: string[][]; then: Outcome | Record<string, number> }[];
  total: number;
}

type Pick = (attribute: string | null) => void;

export function ModelView({ model }: { model: Description }) {
  const [picked, pick] = remembered<string | null>("model picked", null);
  const attribute = picked === null ? undefined : attributes.value.get(picked);
  const usable = attributes.value.get(goal.value ?? "")?.evaluable ? goal.value : null;
  const suspect = new Set(model.findings.map((finding) => finding.attribute));
  return (
    <div class="split model">
      <section class="card pane" aria-label="Tree">
        <Tree
          name="whole"
          lines={model.attributes}
          room={130}
          onPick={(line) => {
            pick(line.attribute);
            document.getElementById("details")!.scrollIntoView({ block: "nearest" });
          }}
          classOf={(line) => `${line.kind} ${line.attribute === picked ? "picked" : ""}`}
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
          <Details key={picked} attribute={attribute} model={model} goal={usable} pick={pick} />
        ) : (
          <Overview model={model} goal={usable} pick={pick} />
        )}
      </section>
    </div>
  );
}

interface DetailsProps {
  model: Description;
  /** Null where none can be evaluated. */
  goal: string | null;
  pick: Pick;
}

function Overview({ model, goal, pick }: DetailsProps) {
  const answer = useAnswer<Block[]>("model/overview", { goal });
  return (
    <>
      <h2 class="title">{model.name}</h2>
      <AwaitDocument answer={answer} label="Weighing the inputs" onPick={pick} />
      {model.description && (
        <>
          <h3>Description</h3>
          <p class="lines">{model.description}</p>
        </>
      )}
    </>
  );
}

function Details({ attribute, model, goal, pick }: DetailsProps & { attribute: Attribute }) {
  const name = attribute.attribute;
  const weights = useAnswer<Block[]>("model/attribute", { name, goal });
  const described = attribute.values.some(({ description }) => description);
  return (
    <>
      <button type="button" class="plain back" onClick={() => pick(null)}>
        <Icon name="left" /> {model.name}
      </button>
      <div class="row">
        <h2 class="title">{name}</h2>
        <span class="tag">{attribute.continuous ? "continuous input" : attribute.kind}</span>
      </div>
      {attribute.description && <p class="lines">{attribute.description}</p>}
      {model.findings
        .filter((finding) => finding.attribute === name)
        .map((finding) => (
          <div class="note warning">
            <Icon name="alert" />
            <p>{finding.message}</p>
          </div>
        ))}
      {attribute.usedBy.length > 0 && <Related label="Feeds into" names={attribute.usedBy} pick={pick} />}
      {attribute.values.length > 0 && (
        <h3>{attribute.order === "unordered" ? "Scale, in no order" : "Scale, worst first"}</h3>
      )}
      <ul class={described ? "described" : "row"}>
        {worstFirst(attribute).map((value) => (
          <li>
            <Value of={name} is={value.name} /> {described && <span>{value.description}</span>}
          </li>
        ))}
      </ul>
      <AwaitDocument answer={weights} label="Weighing the arguments" onPick={pick} />
      {attribute.arguments.length > 0 && !attribute.evaluable && (
        <Related label="Made from" names={attribute.arguments} pick={pick} />
      )}
      {attribute.rules > 0 && <RuleTable attribute={attribute} />}
    </>
  );
}

function Related({ label, names, pick }: { label: string; names: string[]; pick: Pick }) {
  return (
    <p class="row">
      <span class="quiet">{label}</span>
      {names.map((name) => (
        <Name of={name} onPick={pick} />
      ))}
    </p>
  );
}

function RuleTable({ attribute }: { attribute: Attribute }) {
  const name = attribute.attribute;
  const [merged, setMerged] = remembered("merged rules", true);
  const [start, setStart] = useState(0);
  const answer = useAnswer<Rules>("model/rules", { attribute: name, merged, start, size: RULES_A_PAGE });
  return (
    <>
      <div class="row spread">
        <h3>{count(attribute.rules, "rule")}</h3>
        <Check checked={merged} onChange={(checked) => (setStart(0), setMerged(checked))}>
          Merge rules that agree
        </Check>
      </div>
      <Await answer={answer} label="Merging the rules">
        {(table) => (
          <>
            <Table label="Rules" head={[...(merged ? [] : ["No."]), ...table.arguments, name]}>
              {table.rules.map(({ when, then }, at) => (
                <tr>
                  {!merged && <td class="quiet">{start + at + 1}</td>}
                  {when.map((values, axis) => (
                    <td>{condition(table.arguments[axis]!, values)}</td>
                  ))}
                  <td>
                    {typeof then === "object" && then && !Array.isArray(then) ? (
                      Object.entries(then)
                        .map(([value, weight]) => `${value} (${weight})`)
                        .join(", ")
                    ) : (
                      <Value of={name} is={then} />
                    )}
                  </td>
                </tr>
              ))}
            </Table>
            <Pager start={start} size={RULES_A_PAGE} total={table.total} onChange={setStart} />
          </>
        )}
      </Await>
    </>
  );
}

function condition(argument: string, values: string[]) {
  const { values: scale, order } = attributes.value.get(argument)!;
  if (values.length > 1 && values.length === scale.length) return <span class="quiet">any</span>;
  return values.length > 2 && order !== "unordered" ? `${values[0]} to ${values.at(-1)}` : values.join(" or ");
}
