import { useEffect } from "preact/hooks";
import { useAnswer } from "../asking";
import { choose } from "../files";
import { Chart, type Specification } from "../parts/Chart";
import { Empty, Figure, Problem, Table } from "../parts/feedback";
import { opened } from "../store";
import { exact, outcomeText, whole } from "../text";
import type { Outcome, Plan } from "../types";

const FOLLOW_MS = 1000;

interface Course {
  calls: number;
  accepted: number;
  outcome: Outcome;
  best: Plan | null;
  chart: Specification;
}

export function SearchView() {
  const name = opened.value!.files.log;
  const { data: course, error, stale, again } = useAnswer<Course | null>("search/course", name ? {} : null);
  useEffect(() => {
    if (stale) return;
    const timer = setTimeout(again, FOLLOW_MS);
    return () => clearTimeout(timer);
  }, [stale, course]);

  if (!name) return <NoLog />;
  if (course === null) {
    return (
      <Empty title={`Waiting for ${name}`}>
        <p>The search shows here as soon as it starts its log.</p>
      </Empty>
    );
  }
  return (
    <div class="page stack">
      <div class="row spread heading">
        <h2 class="title">{name}</h2>
        <button type="button" onClick={() => choose("log")}>
          Open another log…
        </button>
      </div>
      {error && <Problem text={error} />}
      {course && (
        <>
          <dl class="figures card">
            <Figure label="Calls">{whole(course.calls)}</Figure>
            <Figure label="Accepted">{whole(course.accepted)}</Figure>
            <Figure label="Outcome at the start">{outcomeText(course.outcome)}</Figure>
            <Figure label="Least cost so far">{course.best ? exact(course.best.cost) : "none yet"}</Figure>
          </dl>
          <div class="halves">
            <div class="card padded">
              <Chart specification={course.chart} />
            </div>
            <section class="card padded stack">
              <h3>The best plan so far</h3>
              <Best plan={course.best} />
            </section>
          </div>
        </>
      )}
    </div>
  );
}

function Best({ plan }: { plan: Plan | null }) {
  if (!plan) return <p class="quiet">No alternative has been accepted yet.</p>;
  if (!plan.changes.length) return <p>The start is accepted as it is.</p>;
  return (
    <>
      <Table label="Changes" head={["Input", "From", "To"]}>
        {plan.changes.map((change) => (
          <tr>
            <th scope="row">{change.attribute}</th>
            <td class="quiet">{outcomeText(change.from)}</td>
            <td>
              <b>{outcomeText(change.to)}</b>
            </td>
          </tr>
        ))}
      </Table>
      <p>
        Its outcome is <b>{outcomeText(plan.outcome ?? null)}</b>. A log does not prove that no plan is cheaper.
      </p>
    </>
  );
}

function NoLog() {
  return (
    <Empty title="Follow a search">
      <p>
        Where there is only a simulator or a fitted model to call, <code>tiltpoint search</code> looks for the cheapest
        change and logs each call. Open its log to watch the cost fall.
      </p>
      <pre>
        tiltpoint search farm.dxi farms.csv --alternative "Cold Harbour" --to best --log search.jsonl{"\n"}
        tiltpoint serve --log search.jsonl
      </pre>
      <button type="button" class="primary" onClick={() => choose("log")}>
        Choose a log
      </button>
    </Empty>
  );
}
