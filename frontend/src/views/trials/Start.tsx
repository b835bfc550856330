import { Tabs } from "../../parts/controls";
import { Empty } from "../../parts/feedback";
import { choose, open } from "../../state/choosing";
import { openExample } from "../../state/files";
import { draft, remembered, revise } from "../../state/store";

const WAYS = ["Paste results", "Start from nothing"] as const;
const SAMPLES = {
  "Paste results": "supplier\tbatch\twaste\nAlder\t1\t41\nBirch\t1\t36\n…",
  "Start from nothing": "The alternatives, one on each line",
};

export function Start() {
  const [way, setWay] = remembered<(typeof WAYS)[number]>("way to start", "Paste results");
  const text = draft.value.pasted;

  function openText() {
    const names = text.split("\n").filter((line) => line.trim());
    // The column "bought" makes it a campaign's table, where a name alone is no missing result.
    const rows = names.map((alternative) => ({ alternative, instance: null, outcome: null, bought: null }));
    const file =
      way === "Paste results" ? new File([text], "pasted table") : new File([JSON.stringify(rows)], "new campaign");
    open([{ file }], "observations");
  }

  const example = () => openExample(["observations"], { terms: { better: "lower", uses: 500, value: 4, cost: 60 } });

  return (
    <Empty title="Which trials are worth buying?">
      <p>
        You must choose a supplier, a solver or a setting, and can pay for more results first. Give those that you have:
        a row for each result, a column for each alternative, or a file from hyperfine, pytest-benchmark or Google
        Benchmark.
      </p>
      <div class="card padded stack start">
        <Tabs label="How to start" names={WAYS} current={way} onChange={(name) => setWay(name)} />
        <textarea
          aria-label={way}
          rows={7}
          spellcheck={false}
          placeholder={SAMPLES[way]}
          value={text}
          onInput={(event) => revise({ pasted: event.currentTarget.value }, "pasted")}
        />
        <div class="row">
          <button type="button" class="primary" disabled={!text.trim()} onClick={openText}>
            Use these
          </button>
          <button type="button" onClick={() => choose("observations")}>
            Choose a file
          </button>
          <button type="button" onClick={example}>
            Try the example suppliers
          </button>
        </div>
      </div>
    </Empty>
  );
}
