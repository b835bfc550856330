import { useAnswer } from "../requests";
import { choose } from "../state/choosing";
import type { Block } from "../document";
import { Document } from "../parts/Document";
import { Empty, Problem } from "../parts/feedback";
import { files } from "../state/store";

export function SearchView() {
  const name = files.value.log?.name;
  const { data: course, error } = useAnswer<Block[] | null>("search/course", name ? {} : null);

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
        <div class="answer stack">
          <Document blocks={course} foreign />
        </div>
      )}
    </div>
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
