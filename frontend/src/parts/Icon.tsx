const PATHS = {
  alert: "M8 2 1.5 13.5h13zM8 6.5v3.2M8 11.6v.1",
  arrow: "M3 8h10M9 4l4 4-4 4",
  bin: "M2.5 4.2h11M6 4V2.3h4V4M4 4.4l.6 9.3h6.8l.6-9.3M6.7 7v4M9.3 7v4",
  check: "m3 8.5 3.3 3.3L13 4.5",
  close: "m4 4 8 8M12 4l-8 8",
  down: "m4 6 4 4 4-4",
  download: "M8 2v8M4.5 7 8 10.5 11.5 7M2.5 13.5h11",
  fall: "M8 3v10M4 9l4 4 4-4",
  file: "M4 1.8h5.2L12.5 5v9.2H4zM9 2v3.3h3.3",
  folder: "M1.8 3.5h4.4l1.5 1.7h6.5v7.6H1.8z",
  left: "m10 4-4 4 4 4",
  link: "m6.5 9.5 3-3M7.2 4.6l1-1a2.9 2.9 0 0 1 4.2 4.2l-1 1M8.8 11.4l-1 1a2.9 2.9 0 0 1-4.2-4.2l1-1",
  lock: "M3.5 7.2h9v6.5h-9zM5.5 7V5a2.5 2.5 0 0 1 5 0v2",
  plus: "M8 3v10M3 8h10",
  redo: "M10.5 3 13.5 6l-3 3M13 6H6.2a3.5 3.5 0 0 0 0 7H9",
  right: "m6 4 4 4-4 4",
  rise: "M8 13V3M4 7l4-4 4 4",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM10.5 10.5l3.3 3.3",
  shield: "M8 1.8 2.8 3.6V8c0 3 2.2 5 5.2 6.2C11 13 13.2 11 13.2 8V3.6z",
  sliders: "M2 4.5h12M2 11.5h12M5.5 2.5v4M10.5 9.5v4",
  undo: "M5.5 3 2.5 6l3 3M3 6h6.8a3.5 3.5 0 0 1 0 7H7",
  unlock: "M3.5 7.2h9v6.5h-9zM5.5 7V4.6a2.5 2.5 0 0 1 4.8-1",
};

export type IconName = keyof typeof PATHS;

/** Without a label, it is decoration. */
export function Icon({ name, label }: { name: IconName; label?: string }) {
  return (
    <svg class="icon" viewBox="0 0 16 16" role="img" aria-hidden={!label}>
      {label && <title>{label}</title>}
      <path d={PATHS[name]} />
    </svg>
  );
}
