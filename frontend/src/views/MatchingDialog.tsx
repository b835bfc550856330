/** Matches a table's own columns and words with the model's. The answers become a mapping. */
import { useState } from "preact/hooks";
import { ask } from "../api";
import { Dialog, Select } from "../parts/controls";
import { Await, Problem } from "../parts/feedback";
import { entry, withEntry } from "../records";
import { queued, useAnswer } from "../requests";
import { filesToMatch, matching, saveMapping, take, type Matches, type Matching } from "../state/files";
import { notice } from "../state/store";
import { count } from "../text";

interface Unmatched {
  inputs: { input: string; likely: string | null }[];
  spare: { name: string; samples: string[] }[];
  cells: { input: string; column: string; values: string[]; words: { word: string; likely: string | null }[] }[];
}

const CHOOSE = ["", "Choose…"] as const;
/** As a mapping writes it. */
const UNKNOWN = "*";

function change(next: (now: Matches) => Matches): void {
  const [now, set] = matching();
  if (now) set({ ...now, matches: next(now.matches) });
}

// Words that were matched belong to the column that they came from.
const withColumn = ({ columns, values }: Matches, input: string, column: string | undefined): Matches => ({
  columns: withEntry(columns, input, column),
  values: withEntry(values, input, undefined),
});

const withWord = (now: Matches, input: string, word: string, value: string | undefined): Matches => ({
  ...now,
  values: withEntry(now.values, input, withEntry(entry(now.values, input), word, value)),
});

export function MatchingDialog({ of }: { of: Matching }) {
  const { matches, goal } = of;
  const about = filesToMatch(of);
  const answer = useAnswer<Unmatched>("matching/unmatched", { goal, matches: { ...matches, values: {} } }, about);
  const [error, setError] = useState<string>();

  async function finish() {
    const [now, set] = matching();
    if (!now) return;
    const mapping = await ask<typeof about.mapping>("matching/mapping", { matches: now.matches }, { files: about });
    await take([...now.roles, "mapping"], { ...now.given, mapping });
    set(null);
    const remedy = { label: "Save it as a file", act: saveMapping };
    notice.value ??= { text: "Your matches are now a mapping, which the commands read too.", tone: "good", remedy };
  }

  function form({ inputs, spare, cells: asked }: Unmatched) {
    const column = (input: string) => entry(matches.columns, input);
    const meaning = (input: string, word: string) => entry(entry(matches.values, input), word);
    // What a word was said to mean in another column is the likeliest meaning here.
    const elsewhere = (word: string, values: string[]) =>
      asked.map(({ input }) => meaning(input, word)).find((said) => said === UNKNOWN || values.includes(said!));
    const cells = asked.map((each) => ({
      ...each,
      words: each.words.map(({ word, likely }) => ({ word, likely: elsewhere(word, each.values) ?? likely })),
    }));
    const taken = Object.values(matches.columns);
    const openInputs = inputs.filter(({ input }) => !column(input));
    const openWords = cells.flatMap(({ input, words }) =>
      words.filter(({ word }) => !meaning(input, word)).map((each) => ({ input, ...each })),
    );
    // A likeness is only ever offered: the user's click makes it a match.
    const likelyColumns = openInputs.filter(
      ({ likely }) => likely && !taken.includes(likely) && openInputs.filter((o) => o.likely === likely).length === 1,
    );
    const likelyWords = openWords.filter(({ likely }) => likely);
    const acceptLikely = () =>
      change((now) => {
        for (const { input, word, likely } of likelyWords) now = withWord(now, input, word, likely!);
        for (const { input, likely } of likelyColumns) now = withColumn(now, input, likely!);
        return now;
      });
    const prompt = (likely: string | null) =>
      likely ? (["", `Choose… (${likely === UNKNOWN ? "unknown" : likely}?)`] as const) : CHOOSE;
    const left = openInputs.length + openWords.length;

    return (
      <>
        {inputs.length > 0 && <h3>Which of your columns holds each input?</h3>}
        {inputs.map(({ input, likely }) => (
          <label class="line" key={input}>
            <span>{input}</span>
            <Select
              label={`Column of ${input}`}
              value={column(input) ?? ""}
              options={[
                prompt(likely),
                ...spare
                  .filter(({ name }) => name === column(input) || !taken.includes(name))
                  .map(({ name, samples }) => [name, `${name} (${samples.join(", ") || "empty"})`] as const),
              ]}
              onChange={(chosen) => change((now) => withColumn(now, input, chosen || undefined))}
            />
          </label>
        ))}
        {inputs.length > 0 && (
          <p class="text quiet">If the table lacks an input, add an empty column for it: it is then unknown.</p>
        )}
        {cells.map(({ input, column: name, values, words }) => (
          <fieldset class="stack" key={input}>
            <legend>
              What do these mean in “{name}”{name !== input && `, for ${input}`}?
            </legend>
            {!words.length && (
              <p class="note warning">
                It has too many different cells to match one by one. Numbers need thresholds, in a mapping file.
              </p>
            )}
            {words.map(({ word, likely }) => (
              <label class="line" key={word}>
                <span class="lines">{word}</span>
                <Select
                  label={`Meaning of ${word} in ${name}`}
                  value={meaning(input, word) ?? ""}
                  options={[prompt(likely), ...values.map((value) => [value, value] as const), [UNKNOWN, "unknown"]]}
                  onChange={(chosen) => change((now) => withWord(now, input, word, chosen || undefined))}
                />
              </label>
            ))}
          </fieldset>
        ))}
        {error && <Problem text={error} />}
        <footer class="row">
          <button type="button" class="primary" onClick={() => queued(finish).catch((e) => setError(e.message))}>
            Open the table
          </button>
          {likelyColumns.length + likelyWords.length > 0 && (
            <button type="button" onClick={acceptLikely}>
              Accept {count(likelyColumns.length + likelyWords.length, "suggestion")}
            </button>
          )}
          <span class="quiet">{left > 0 && `${count(left, "match", "matches")} to go`}</span>
        </footer>
      </>
    );
  }

  return (
    <Dialog title={`Match ${about.table?.name} with the model`} wide onClose={() => matching()[1](null)}>
      <details>
        <summary>Why it could not be opened as it is</summary>
        <p class="lines">{of.refusal}</p>
      </details>
      <Await answer={answer} label="Reading the table">
        {(found) => found && form(found)}
      </Await>
    </Dialog>
  );
}
