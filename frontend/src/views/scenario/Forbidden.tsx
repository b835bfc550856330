/** Combinations of values that no plan may end in. */
import { IconButton } from "../../parts/controls";
import { Icon } from "../../parts/Icon";
import { same } from "../../records";
import { amend, remembered, scenario } from "../../state/store";
import type { Combination } from "../../types";
import { combinationText } from "./catalogue";
import { Conditions, EntryForm, unticked } from "./parts";

export const combinationInHand = () =>
  remembered<{ was: Combination | null; now: Combination } | null>("model combination", null);

const without = (combination: Combination | null) =>
  (scenario.value.forbid ?? []).filter((other) => !same(other, combination));

function result() {
  const [filling] = combinationInHand();
  if (!filling || !Object.keys(filling.now).length) return "Add at least one condition.";
  return unticked(filling.now) ?? { forbid: [...without(filling.was), filling.now] };
}

export function Forbidden() {
  const [filling, setFilling] = combinationInHand();
  if (filling) {
    return (
      <EntryForm title="No plan may end with all of these" result={result} onDone={() => setFilling(null)}>
        <Conditions of={filling.now} onChange={(now) => setFilling({ ...filling, now })} />
      </EntryForm>
    );
  }
  return (
    <>
      <p class="quiet">Values that do not go together. No plan ends in one of these combinations.</p>
      {scenario.value.forbid?.map((combination) => (
        <div class="row spread">
          <button type="button" class="link" onClick={() => setFilling({ was: combination, now: combination })}>
            {combinationText(combination)}
          </button>
          <IconButton
            icon="bin"
            label={`Delete ${combinationText(combination)}`}
            onClick={() => amend({ forbid: without(combination) })}
          />
        </div>
      ))}
      <footer class="row">
        <button type="button" class="primary" onClick={() => setFilling({ was: null, now: {} })}>
          <Icon name="plus" /> Forbid a combination
        </button>
      </footer>
    </>
  );
}
