import { useEffect, useState } from "preact/hooks";
import { useAnswer } from "../../requests";
import { Dialog, SearchField } from "../../parts/controls";
import { Await } from "../../parts/feedback";
import { entry } from "../../records";
import { draft } from "../../state/store";
import { whole } from "../../text";
import { nameText } from "./state";

export function Picker({ title, onPick, onClose }: { title: string; onPick(name: string): void; onClose(): void }) {
  const [text, setText] = useState("");
  const found = useAnswer<{ names: string[]; total: number }>("alternative/find", { text });
  const pick = (name: string) => (onClose(), onPick(name));

  // Enter may come before the names that match what was typed.
  const [entered, setEntered] = useState(false);
  useEffect(() => {
    if (!entered || found.stale) return;
    setEntered(false);
    if (found.data?.names.length) pick(found.data.names[0]!);
  }, [entered, found.stale]);

  return (
    <Dialog title={title} onClose={onClose}>
      <div onKeyDown={({ key }) => setEntered(key === "Enter")}>
        <SearchField label="Find by name" value={text} onChange={setText} />
      </div>
      <Await answer={found} label="Searching">
        {({ names, total }) => (
          <>
            <div class="options">
              {[...names, ""].map((name) => (
                <button type="button" onClick={() => pick(name)}>
                  {nameText(name)}
                  {entry(draft.value.edits, name) && <span class="tag">changed</span>}
                  {!name && <small>starts with every input in the middle of its scale</small>}
                </button>
              ))}
            </div>
            {total > names.length && <p class="quiet">{whole(total - names.length)} more. Type to narrow them down.</p>}
          </>
        )}
      </Await>
    </Dialog>
  );
}
