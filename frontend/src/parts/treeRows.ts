/** Which lines of a tree are on show. */

export interface Line {
  attribute: string;
  depth: number;
  parent: number | null;
}

export interface Row {
  at: number;
  /** Undefined for a line with nothing under it. A line with only some of its parts on show is not open. */
  open?: boolean;
}

/**
 * The lines under open ones and, whatever is folded, those that are `wanted` with their ancestors.
 * Parents come before their children.
 */
export function rowsOf<T extends Line>(lines: T[], isOpen: (line: T) => boolean, wanted?: (line: T) => boolean): Row[] {
  const shown = lines.map((line) => (wanted ? wanted(line) : line.parent === null));
  for (let at = lines.length - 1; at > 0; at--) {
    const { parent } = lines[at]!;
    if (shown[at] && parent !== null) shown[parent] = true;
  }
  const open: (boolean | undefined)[] = [];
  lines.forEach(({ parent }, at) => {
    if (parent === null) return;
    shown[at] ||= shown[parent]! && isOpen(lines[parent]!);
    open[parent] = (open[parent] ?? true) && shown[at];
  });
  return [...lines.keys()].filter((at) => shown[at]).map((at) => ({ at, open: open[at] }));
}

/** How deep a tree can be unfolded within so many rows. */
export function fittingDepth(lines: Line[], room: number): number {
  const depths = lines.map(({ depth }) => depth).sort((one, other) => one - other);
  return Math.max(1, (depths[room] ?? Infinity) - 1);
}
