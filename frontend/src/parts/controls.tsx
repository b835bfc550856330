/** Buttons, fields and dialogs. */
import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { readNumber, type NumberKind } from "../numbers";
import { notice } from "../state/store";
import { whole } from "../text";
import { Icon, type IconName } from "./Icon";

interface IconButtonProps {
  icon: IconName;
  label: string;
  onClick(): void;
  disabled?: boolean;
  pressed?: boolean;
  /** Each click of a double click counts. */
  repeats?: boolean;
  tabIndex?: number;
}

/** It keeps the focus while it is disabled, as happens to Undo on the last step. */
export function IconButton({ icon, label, onClick, disabled, pressed, repeats, tabIndex }: IconButtonProps) {
  return (
    <button
      type="button"
      class="icon-button"
      title={label}
      aria-label={label}
      aria-pressed={pressed}
      aria-disabled={disabled}
      data-repeats={repeats}
      tabIndex={tabIndex}
      onClick={() => disabled || onClick()}
    >
      <Icon name={icon} />
    </button>
  );
}

export function Field({ label, children }: { label: string; children: ComponentChildren }) {
  return (
    <label class="field">
      <span>{label}</span>
      {children}
    </label>
  );
}

interface SelectProps {
  value: string;
  /** Each is a value and its label. */
  options: (readonly [string, string])[];
  onChange(value: string): void;
  label?: string;
}

/** A value that is not among the options is shown as it is. */
export function Select({ value, options, onChange, label }: SelectProps) {
  const shown = options.some(([option]) => option === value) ? options : [[value, value], ...options];
  return (
    <select aria-label={label} value={value} onChange={(event) => onChange(event.currentTarget.value)}>
      {shown.map(([option, text]) => (
        <option value={option}>{text}</option>
      ))}
    </select>
  );
}

export function Check(props: { checked: boolean; onChange(checked: boolean): void; children: ComponentChildren }) {
  return (
    <label class="check">
      <input
        type="checkbox"
        checked={props.checked}
        onChange={(event) => props.onChange(event.currentTarget.checked)}
      />
      {props.children}
    </label>
  );
}

interface NumberFieldProps {
  /** Undefined is an empty field, and null is infinity. */
  value: number | null | undefined;
  onChange(value: number | null | undefined): void;
  label?: string;
  placeholder?: string;
  kind?: NumberKind;
  tabIndex?: number;
}

/** Takes effect on Enter or on leaving it. An entry that is refused never stays on show as if it counted. */
export function NumberField({ value, onChange, label, placeholder, kind = "amount", tabIndex }: NumberFieldProps) {
  const [typed, setTyped] = useState<string>();

  function commit(input: HTMLInputElement): boolean {
    const { number, advice } = readNumber(input.value, kind);
    input.setCustomValidity(advice ?? "");
    if (advice) return false;
    onChange(number);
    setTyped(undefined);
    return true;
  }

  return (
    <input
      class="number"
      inputMode="decimal"
      tabIndex={tabIndex}
      aria-label={label}
      placeholder={placeholder}
      value={typed ?? (value === null ? "inf" : String(value ?? ""))}
      onInput={({ currentTarget }) => {
        currentTarget.setCustomValidity("");
        setTyped(currentTarget.value);
      }}
      onKeyDown={({ key, currentTarget }) => {
        if (key === "Enter" && typed !== undefined && !commit(currentTarget)) currentTarget.reportValidity();
      }}
      onBlur={({ currentTarget }) => {
        if (typed === undefined || commit(currentTarget)) return;
        notice.value = { text: `"${typed}" was not taken. ${currentTarget.validationMessage}`, tone: "bad" };
        currentTarget.setCustomValidity("");
        setTyped(undefined);
      }}
    />
  );
}

export function SearchField(props: { label: string; value: string; onChange(value: string): void }) {
  return (
    <div class="search">
      <Icon name="search" />
      <input
        type="search"
        aria-label={props.label}
        placeholder={props.label}
        value={props.value}
        onInput={(event) => props.onChange(event.currentTarget.value)}
      />
    </div>
  );
}

interface DialogProps {
  title: string;
  onClose(): void;
  children: ComponentChildren;
  wide?: boolean;
}

export function Dialog({ title, onClose, children, wide }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current!;
    element.showModal();
    element.querySelector<HTMLElement>("input[type=search], textarea")?.focus();
    return () => {
      // What is typed in a field counts when the dialog closes, as it does on leaving the field.
      element.querySelector<HTMLElement>("input:focus")?.blur();
      // Closing, unlike removal, hands the focus back.
      element.close();
    };
  }, []);
  return (
    <dialog ref={dialog} class={wide ? "wide" : undefined} aria-label={title} onClose={onClose}>
      <header>
        <h2>{title}</h2>
        <IconButton icon="close" label="Close" onClick={onClose} />
      </header>
      <div class="stack">{children}</div>
    </dialog>
  );
}

/** A button that drops down a list of other buttons. */
export function Menu({ label, icon, children }: { label: string; icon: IconName; children: ComponentChildren }) {
  const id = useId();
  const list = useRef<HTMLDivElement>(null);

  function place(button: HTMLElement) {
    const { bottom, right } = button.getBoundingClientRect();
    list.current!.style.setProperty("--top", `${bottom + scrollY}px`);
    list.current!.style.setProperty("--right", `${right}px`);
  }

  return (
    <>
      <button type="button" popovertarget={id} onClick={(event) => place(event.currentTarget)}>
        <Icon name={icon} />
        <span class="label">{label}</span>
        <Icon name="down" />
      </button>
      <div
        id={id}
        ref={list}
        class="menu"
        popover="auto"
        onClick={({ target }) => (target as Element).closest("button") && list.current!.hidePopover()}
      >
        {children}
      </div>
    </>
  );
}

interface TabsProps<T> {
  label: string;
  names: readonly T[];
  current: T;
  onChange(name: T): void;
}

export function Tabs<T extends string>({ label, names, current, onChange }: TabsProps<T>) {
  return (
    <nav class="tabs" aria-label={label}>
      {names.map((name) => (
        <button type="button" aria-current={name === current} onClick={() => onChange(name)}>
          {name}
        </button>
      ))}
    </nav>
  );
}

export function Pager(props: { start: number; size: number; total: number; onChange(start: number): void }) {
  const { start, size, total, onChange } = props;
  const last = Math.max(0, Math.ceil(total / size) - 1) * size;
  return (
    <div class="pager">
      <span>{total ? `${whole(start + 1)}–${whole(Math.min(start + size, total))} of ${whole(total)}` : "None"}</span>
      {total > size && (
        <>
          <IconButton
            icon="left"
            label="Previous page"
            repeats
            disabled={!start}
            onClick={() => onChange(start - size)}
          />
          <IconButton
            icon="right"
            label="Next page"
            repeats
            disabled={start >= last}
            onClick={() => onChange(start + size)}
          />
        </>
      )}
    </div>
  );
}
