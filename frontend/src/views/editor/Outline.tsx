import { useState } from "preact/hooks";
import { request } from "./state";

const EXAMPLE = "Car: no, maybe, yes\n Price: high, medium, low\n Safety: poor, fair, good";

/** Adds attributes, a line for each. On a blank page it also opens the first. */
export function Outline({ under, first }: { under: string | null; first?: boolean }) {
  const [text, setText] = useState("");

  async function add() {
    if (text.trim() && (await request("outline", { text, under }))) setText("");
  }

  return (
    <div class="stack outline">
      <textarea
        aria-label="Attributes to add"
        ref={(field) => void (first && !text && document.activeElement === document.body && field?.focus())}
        rows={Math.min(14, Math.max(first ? 8 : 3, text.split("\n").length))}
        placeholder={first ? EXAMPLE : "Name: poor, fair, good"}
        value={text}
        spellcheck={false}
        onInput={(event) => setText(event.currentTarget.value)}
        onKeyDown={(event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && add()}
      />
      <div class="row">
        <button type="button" class="primary" disabled={!text.trim()} onClick={add}>
          Add
        </button>
        <small>
          A line for each, with its values from worst to best, or <code>number</code>. A space in front puts it under
          the line above. Without values it takes those above. Ctrl+Enter adds.
        </small>
      </div>
    </div>
  );
}
