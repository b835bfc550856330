/** A button acts on what was on the screen when it was pressed, and once. */
import { options } from "preact";

/**
 * Pressing a button takes the focus from a field, whose entry then counts. If the page were drawn again before the
 * release, the click would miss or hit something new. So nothing is drawn meanwhile.
 */
export function holdStillUnderThePointer(): void {
  let pressed = false;
  let waiting: (() => void) | undefined;
  const draw = () => {
    if (pressed) return;
    const pending = waiting;
    waiting = undefined;
    pending?.();
  };
  options.debounceRendering = (render) => {
    waiting = render;
    queueMicrotask(draw);
  };
  addEventListener(
    "pointerdown",
    ({ button, target }) => (pressed = !button && !!(target as Element).closest("button, .check, .plan, summary")),
    true,
  );
  const release = () => ((pressed = false), draw());
  // A button has acted by now. A box that is ticked has not, and waits for the release below.
  addEventListener("click", ({ target }) => (target as Element).closest("button") && release());
  for (const type of ["pointerup", "pointercancel", "contextmenu", "keydown", "blur"]) {
    // The click follows the release in the same task.
    addEventListener(type, () => pressed && setTimeout(release));
  }
  // A key that is held down would press whichever button comes next.
  addEventListener("keydown", (event) => {
    if (event.repeat && event.key === "Enter" && event.target instanceof HTMLButtonElement) event.preventDefault();
  });
}

/**
 * The second click of a double click is dropped, wherever it lands: the first may have put another button there.
 * Buttons that are meant to be pressed again and again say so with `data-repeats`.
 */
export function clickOnce(): void {
  addEventListener(
    "click",
    (event) => {
      if (event.detail < 2 || !(event.target as Element).closest("button:not([data-repeats])")) return;
      event.preventDefault();
      event.stopPropagation();
    },
    true,
  );
}
