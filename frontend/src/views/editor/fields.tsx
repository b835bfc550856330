/** Fields whose entries become edits. */
import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";

interface TextProps {
  label: string;
  value: string;
  onChange(text: string): Promise<unknown>;
  placeholder?: string;
  /** Enter then starts a new line. */
  lines?: boolean;
}

/** Takes effect on Enter or on leaving it. Esc, or a refusal, brings back what the model has. */
export function TextField({ label, value, onChange, placeholder, lines }: TextProps) {
  const [typed, setTyped] = useState<string>();
  const sent = useRef<string>(undefined);

  async function commit() {
    if (typed === undefined || typed === sent.current) return;
    sent.current = typed;
    if (typed !== value) await onChange(typed);
    sent.current = undefined;
    setTyped((now) => (now === typed ? undefined : now));
  }

  const props = {
    "aria-label": label,
    placeholder,
    value: typed ?? value,
    onInput: (event: Event) => setTyped((event.currentTarget as HTMLInputElement).value),
    onBlur: commit,
    onKeyDown: ({ key }: KeyboardEvent) => {
      if (key === "Escape") setTyped(undefined);
      if (key === "Enter" && !lines) commit();
    },
  };
  return lines ? <textarea class="prose" rows={1} {...props} /> : <input {...props} />;
}

/** A row of fields that Enter, or its button, submits. */
export function Form({ onSubmit, children }: { onSubmit(): unknown; children: ComponentChildren }) {
  return (
    <form class="row" onSubmit={(event) => (event.preventDefault(), onSubmit())}>
      {children}
    </form>
  );
}

export const options = (names: readonly string[]) => names.map((name) => [name, name] as const);
