import { useState } from "preact/hooks";
import { attributes } from "../../model";
import { Pager } from "../../parts/controls";
import { Await, Table } from "../../parts/feedback";
import { Value } from "../../parts/Value";
import { useAnswer } from "../../requests";
import type { Outcome } from "../../types";

const RULES_A_PAGE = 100;

interface Rules {
  arguments: string[];
  rules: { when: string[][]; then: Outcome | Record<string, number> }[];
  total: number;
}

/** The rules in few lines, for reading. */
export function MergedRules({ name }: { name: string }) {
  const [start, setStart] = useState(0);
  const answer = useAnswer<Rules>("model/rules", { attribute: name, start, size: RULES_A_PAGE });
  return (
    <Await answer={answer} label="Merging the rules">
      {(table) => (
        <>
          <Table label="Rules" head={[...table.arguments, name]}>
            {table.rules.map(({ when, then }) => (
              <tr>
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
  );
}

function condition(argument: string, values: string[]) {
  const { values: scale, order } = attributes.value.get(argument)!;
  if (values.length > 1 && values.length === scale.length) return <span class="quiet">any</span>;
  return values.length > 2 && order !== "unordered" ? `${values[0]} to ${values.at(-1)}` : values.join(" or ");
}
