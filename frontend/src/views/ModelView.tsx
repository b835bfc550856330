import { useState } from "preact/hooks";
import { useAnswer } from "../asking";
import { attributes, goal, worstFirst, type Attribute } from "../model";
import { Check, Pager } from "../parts/controls";
import { Await, Bar, Figure, Table } from "../parts/feedback";
import { Icon } from "../parts/Icon";
import { Tree } from "../parts/Tree";
import { Value } from "../parts/Value";
import { remembered } from "../store";
import { count, whole } from "../text";
import type { Description, Outcome } from "../types";

const RULES_A_PAGE = 100;
const HEAVIEST = 10;

interface Weight {
  attribute: string;
  parent: string;
  local_weight: number;
  total_weight: number;
}

interface Rules {
  arguments: string[];
  rules: { when: string[][]; then: Outcome | Record<string, number> }[];
  total: number;
}

type Pick = (attribute: string | null) => void;

const percent = (weight: number) => `${weight.toFixed(weight < 10 ? 1 : 0)}%`;

export function ModelView({ model }: { model: Description }) {
  const [picked, pick] = remembered<string | null>("model picked", null);
  const attribute = picked === null ? undefined : attributes.value.get(picked);
  const usable = goal.value !== null && attributes.value.get(goal.value)?.evaluable;
  const weights = useAnswer<Weight[]>("model/weights", usable ? { goal: goal.value } : null).data ?? [];
  const suspect = new Set(model.findings.map((finding) => finding.attribute));
  return (
    <div class="split model">
      <section class="card pane" aria-label="Tree">
        <a class="skip" href="#details">
          Skip the tree
        </a>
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
              {suspect.has(line.attribute) && <Icon name="alert" label="Worth checking" />}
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
          <Details key={picked} attribute={attribute} model={model} weights={weights} pick={pick} />
        ) : (
          <Overview model={model} weights={weights} pick={pick} />
        )}
      </section>
    </div>
  );
}

function Name({ of, pick }: { of: string; pick: Pick }) {
  return (
    <button type="button" class="link lines" onClick={() => pick(of)}>
      {of}
    </button>
  );
}

function Overview({ model, weights, pick }: { model: Description; weights: Weight[]; pick: Pick }) {
  const totals = new Map(weights.map((weight) => [weight.attribute, weight.total_weight]));
  const inputs = [...totals].filter(([name]) => attributes.value.get(name)?.kind === "input");
  const heaviest = inputs.sort(([, one], [, other]) => other - one).slice(0, HEAVIEST);
  return (
    <>
      <h2 class="title">{model.name}</h2>
      <dl class="figures">
        <Figure label="Inputs">{whole(model.inputs)}</Figure>
        <Figure label="Aggregates">{whole(model.aggregates)}</Figure>
        <Figure label="Links">{whole(model.links)}</Figure>
        <Figure label="Rules">{whole(model.attributes.reduce((sum, { rules }) => sum + rules, 0))}</Figure>
      </dl>
      {heaviest.length > 0 && (
        <>
          <h3>The inputs that weigh most in {goal.value}</h3>
          <Table label="Heaviest inputs" head={["Input", "Weight"]}>
            {heaviest.map(([name, weight]) => (
              <tr>
                <td>
                  <Name of={name} pick={pick} />
                </td>
                <td>
                  <Bar share={weight / (heaviest[0]![1] || 1)}>{percent(weight)}</Bar>
                </td>
              </tr>
            ))}
          </Table>
        </>
      )}
      <h3>Worth checking</h3>
      {!model.findings.length && <p class="quiet">Nothing. Every table of rules is complete and monotone.</p>}
      {model.findings.map((finding) => (
        <p>
          <Name of={finding.attribute} pick={pick} /> <span class="tag">{finding.kind}</span> {finding.message}
        </p>
      ))}
      {model.description && (
        <>
          <h3>Description</h3>
          <p class="lines">{model.description}</p>
        </>
      )}
    </>
  );
}

function Details(props: { attribute: Attribute; model: Description; weights: Weight[]; pick: Pick }) {
  const { attribute, model, weights, pick } = props;
  const name = attribute.attribute;
  const total = weights.find((weight) => weight.attribute === name)?.total_weight;
  const own = useAnswer<Weight[]>("model/weights", attribute.rules && attribute.evaluable ? { goal: name } : null);
  const parts = own.data?.filter(({ parent }) => parent === name) ?? [];
  const described = attribute.values.some(({ description }) => description);
  return (
    <>
      <button type="button" class="plain back" onClick={() => pick(null)}>
        <Icon name="left" /> {model.name}
      </button>
      <div class="row">
        <h2 class="title">{name}</h2>
        <span class="tag">{attribute.continuous ? "continuous input" : attribute.kind}</span>
        {total !== undefined && <span class="tag">{`${percent(total)} of the goal's weight`}</span>}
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
      {attribute.usedBy.length > 0 && (
        <p class="row">
          <span class="quiet">Feeds into</span>
          {attribute.usedBy.map((parent) => (
            <Name of={parent} pick={pick} />
          ))}
        </p>
      )}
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
      {attribute.arguments.length > 0 && (
        <Table label="Arguments" head={["Made from", "Weight"]}>
          {attribute.arguments.map((argument, at) => (
            <tr>
              <td>
                <Name of={argument} pick={pick} />
              </td>
              <td>{parts[at] && <Bar share={parts[at].local_weight / 100}>{percent(parts[at].local_weight)}</Bar>}</td>
            </tr>
          ))}
        </Table>
      )}
      {attribute.rules > 0 && <RuleTable attribute={attribute} />}
    </>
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
