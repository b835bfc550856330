import { Error as ERRORS, logger, parse, View } from "vega";
import { expressionInterpreter } from "vega-interpreter";
import { compile, type TopLevelSpec } from "vega-lite";
import { Handler } from "vega-tooltip";

/** Draws a Vega-Lite specification. Expressions are interpreted, since the page's policy forbids eval. */
export function draw(container: HTMLElement, specification: object): Promise<View> {
  // Vega-Lite warns, needlessly, whenever a chart with a height for each row is fitted to a width.
  const compiled = compile(specification as TopLevelSpec, { logger: logger(ERRORS) }).spec;
  return new View(parse(compiled, undefined, { ast: true }), {
    container,
    renderer: "svg",
    expr: expressionInterpreter,
    tooltip: new Handler({ disableDefaultStyle: true, formatTooltip: asText }).call,
  }).runAsync();
}

/** The default would show a field called "image" as a picture. */
function asText(value: unknown, escape: (text: unknown) => string): string {
  const fields = typeof value === "object" && value !== null ? Object.entries(value) : [["", value]];
  return fields.map(([name, entry]) => `<div>${escape(name)} <b>${escape(entry)}</b></div>`).join("");
}
