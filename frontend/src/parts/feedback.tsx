/** What shows while waiting, and when there is nothing else to show. */
import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { ask } from "../api";
import type { Answer, Running } from "../requests";
import { whole } from "../text";
import { Icon } from "./Icon";

const PROGRESS_MS = 400;

/** Appears only once the work has taken a while. */
export function Progress({ label, running }: { label: string; running: Running }) {
  const [state, setState] = useState<{ job: string; done: number; total: number | null }>();
  const { job } = running;
  useEffect(() => {
    const poll = () =>
      ask<typeof state>("progress", { job }, { once: true }).then(
        (news) => setState({ ...news!, job }),
        () => {},
      );
    const timer = setInterval(poll, PROGRESS_MS);
    return () => clearInterval(timer);
  }, [job]);
  if (state?.job !== job) return null;
  return (
    <div class="progress">
      <span role="status">{label}…</span>
      {state.total ? (
        <progress aria-label={label} value={state.done} max={state.total} />
      ) : (
        <progress aria-label={label} />
      )}
      {!!state.total && <span class="quiet">{`${whole(state.done)} of ${whole(state.total)}`}</span>}
      <button type="button" onClick={running.cancel}>
        Cancel
      </button>
    </div>
  );
}

export function Problem({ text, children }: { text: string; children?: ComponentChildren }) {
  return (
    <div class="note bad" role="alert">
      <Icon name="alert" />
      <p class="lines">{text}</p>
      {children}
    </div>
  );
}

interface AwaitProps<T> {
  answer: Answer<T>;
  label: string;
  children(data: T): ComponentChildren;
  /** Shown beside a refusal. */
  remedy?: ComponentChildren;
}

/** An answer, or why there is none. The previous one stays, faded, until the next arrives. */
export function Await<T>({ answer, label, children, remedy }: AwaitProps<T>) {
  return (
    <>
      {answer.running && <Progress label={label} running={answer.running} />}
      {answer.error && <Problem text={answer.error}>{remedy}</Problem>}
      {answer.cancelled && (
        <div class="note">
          <p>Cancelled.</p>
          <button type="button" onClick={answer.again}>
            Start again
          </button>
        </div>
      )}
      {answer.data !== undefined && (
        <div class="answer stack" aria-busy={answer.stale}>
          {children(answer.data)}
        </div>
      )}
    </>
  );
}

export function Empty({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <section class="empty">
      <h2>{title}</h2>
      {children}
    </section>
  );
}

/** A table that scrolls, also by keyboard, where it is too wide. */
export function Table({
  label,
  head,
  children,
}: {
  label: string;
  head: ComponentChildren[];
  children: ComponentChildren;
}) {
  return (
    <div class="scroll" role="region" aria-label={label} tabIndex={0}>
      <table data-columns={head.length}>
        <thead>
          <tr>
            {head.map((cell) => (
              <th scope="col">{cell}</th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}
