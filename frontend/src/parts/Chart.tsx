import { useEffect, useRef, useState } from "preact/hooks";
import type { View } from "vega";
import { save } from "../api";
import { notice } from "../state/store";

export interface Specification {
  title: string | { text: string };
  description?: string;
}

/** Shows a chart that the library defined, as wide as there is room for. */
export function Chart({ specification }: { specification: Specification }) {
  const container = useRef<HTMLDivElement>(null);
  const view = useRef<View>(null);
  const [width, setWidth] = useState(0);
  const title = typeof specification.title === "string" ? specification.title : specification.title.text;

  useEffect(() => {
    const observer = new ResizeObserver(([box]) => setWidth(Math.floor(box!.contentRect.width)));
    observer.observe(container.current!);
    return () => observer.disconnect();
  }, []);

  useEffect(() => {
    if (!width) return;
    const element = container.current!;
    const fitted = { ...specification, width, autosize: { type: "fit-x", contains: "padding" } };
    const drawn = import("./vega.js" as string).then(({ draw }: typeof import("../vega")) => draw(element, fitted));
    drawn.then(
      (made) => (view.current = made),
      () => (notice.value = { text: `The chart "${title}" could not be drawn.`, tone: "bad" }),
    );
    return () =>
      void drawn.then(
        (made) => made.finalize(),
        () => {},
      );
  }, [JSON.stringify(specification), width]);

  async function saveAs(format: "svg" | "png") {
    if (!view.current) return;
    if (format === "svg") return save(`${title}.svg`, new Blob([await view.current.toSVG()]));
    (await view.current.toCanvas(2)).toBlob((picture) => save(`${title}.png`, picture!));
  }

  return (
    <figure class="chart">
      <div role="img" aria-label={specification.description ?? title}>
        <div ref={container} aria-hidden />
      </div>
      <div class="row">
        {(["svg", "png"] as const).map((format) => (
          <button
            type="button"
            class="plain"
            aria-label={`Save "${title}" as ${format.toUpperCase()}`}
            onClick={() => saveAs(format)}
          >
            {format.toUpperCase()}
          </button>
        ))}
      </div>
    </figure>
  );
}
