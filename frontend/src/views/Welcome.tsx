import { Icon } from "../parts/Icon";
import { choose } from "../state/choosing";
import { openExample, uploadLimit } from "../state/files";
import { newModel } from "./editor/state";
import { RecentWork } from "./RecentWork";

export function Welcome() {
  return (
    <section class="welcome">
      <h2>What would tip this decision?</h2>
      <p class="lead">
        Open a DEX model, and find the cheapest changes that take each alternative to a better outcome.
      </p>
      <RecentWork heading="Go on with your work" />
      <div class="dropzone">
        <Icon name="file" />
        <p>
          <b>Drop a .dxi model here</b>
          <br />
          with a table of alternatives in Excel or CSV, if you have one
        </p>
        <div class="row">
          <button type="button" class="primary" onClick={() => choose()}>
            Choose files
          </button>
          <button type="button" onClick={() => openExample(["model", "table", "scenario"])}>
            Try the example farms
          </button>
          <button type="button" onClick={newModel}>
            Build a model
          </button>
        </div>
        <p class="quiet">
          <Icon name="shield" /> Your files stay on this computer. Up to {uploadLimit.value / 1e6} MB at a time.
        </p>
      </div>
      <ol class="steps">
        <li>
          <b>Say what you want</b> Pick a target, lock what cannot change, and put a cost on the rest.
        </li>
        <li>
          <b>Compare the plans</b> The first is proven cheapest, and each shows its path up to the goal.
        </li>
        <li>
          <b>Hand it over</b> Take away a report that a farmer can read, or every plan in Excel.
        </li>
      </ol>
      <a class="quiet" href="licences.txt" target="_blank">
        Third-party licences
      </a>
    </section>
  );
}
