/** Beside the editor: saving, and what the edits so far do. */
import { useEffect, useState } from "preact/hooks";
import type { Block } from "../../document";
import { AwaitDocument } from "../../parts/Document";
import { Icon } from "../../parts/Icon";
import { exportFile, useAnswer } from "../../requests";
import { files, scenario } from "../../state/store";
import { onDisk, rival, takeRival } from "../../state/watching";
import { changed, countFromHere, pending, pick, saveCopy, saveModel, since, useSteady } from "./state";

/** Counting the shares can take a second, which would slow the next keystroke. */
const PAUSE_MS = 700;

export function Changes() {
  const model = files.value.model!;
  const fields = { since: since.value, goal: scenario.value.goal ?? null };
  const [paused, setPaused] = useState<string>();
  useEffect(() => {
    const timer = setTimeout(() => setPaused(model.digest), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [model.digest]);
  const quick = useSteady<Block[]>("editor/changes", changed.value ? fields : null);
  const calm = changed.value && paused === model.digest && !pending.value;
  const shares = useAnswer<Block[]>("editor/shares", calm ? fields : null);
  const [checked, setChecked] = useState<string>();
  const checks = useAnswer<Block[]>("editor/checks", checked === model.digest ? {} : null);
  return (
    <section id="changes" class="card pane padded stack" aria-label="Changes" tabIndex={0}>
      <div class="row">
        <button type="button" class="primary" onClick={saveModel}>
          Save the model
        </button>
        <button type="button" onClick={saveCopy}>
          <Icon name="download" /> Save a copy
        </button>
        {onDisk(model) !== model.digest && <span class="tag warning">not in {model.name} yet</span>}
      </div>
      {rival.value && (
        <div class="row warning rival">
          {model.name} was changed elsewhere.
          <button type="button" onClick={() => takeRival(rival.value!)}>
            Use the file's version
          </button>
        </div>
      )}
      <h2>What has changed</h2>
      {changed.value ? (
        <>
          <div id="effects" class="stack">
            <AwaitDocument answer={quick} label="Comparing" onPick={pick} />
          </div>
          <div id="shares" class="stack">
            {calm && <AwaitDocument answer={shares} label="Counting all combinations" />}
          </div>
          <div class="row">
            <button type="button" onClick={() => exportFile("Listing the changes", "editor/changes-file", fields)}>
              <Icon name="download" /> All changes
            </button>
            <button type="button" class="plain" onClick={countFromHere}>
              Count from here
            </button>
          </div>
        </>
      ) : (
        <p class="quiet">Nothing yet. Each edit shows here, with the alternatives that change class.</p>
      )}
      {checked === model.digest ? (
        <AwaitDocument answer={checks} label="Checking" onPick={pick} />
      ) : (
        <button type="button" class="link" onClick={() => setChecked(model.digest)}>
          Look for rules, values and inputs that never count
        </button>
      )}
    </section>
  );
}
