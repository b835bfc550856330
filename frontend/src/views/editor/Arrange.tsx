/** Moving, copying, linking and deleting an attribute. */
import { useState } from "preact/hooks";
import { attributes, type Attribute } from "../../model";
import { Dialog, Field, Menu, Select } from "../../parts/controls";
import { opened } from "../../state/store";
import { options } from "./fields";
import { edit, type Edit } from "./state";

const TITLES = {
  move: "Move",
  copy: "Copy",
  link: "Use it once more",
  replace: "Use it in place of an input",
  unlink: "Give one parent an input of its own",
  delete: "Delete",
};
type Task = keyof typeof TITLES;

export function Arrange({ of }: { of: Attribute }) {
  const [task, setTask] = useState<Task | null>(null);
  const { attribute, usedBy } = of;
  const roots = opened.value!.model.attributes.filter(({ parent }) => parent === null).map((root) => root.attribute);
  const parent = usedBy[0] ?? null;
  const siblings = parent === null ? roots : attributes.value.get(parent)!.arguments;
  const place = siblings.indexOf(attribute);
  const shift = (position: number, label: string) => (
    <button
      type="button"
      disabled={usedBy.length > 1 || position < 0 || position >= siblings.length}
      onClick={() => edit({ edit: "with_moved", attribute, to: parent, position })}
    >
      {label}
    </button>
  );
  const item = (name: Task, disabled = false) => (
    <button type="button" disabled={disabled} onClick={() => setTask(name)}>
      {TITLES[name]}…
    </button>
  );
  return (
    <>
      <Menu label="Arrange" icon="sliders">
        {shift(place - 1, "Move up")}
        {shift(place + 1, "Move down")}
        {item("move")}
        {item("copy")}
        <hr />
        {item("link")}
        {item("replace")}
        {item("unlink", usedBy.length < 2)}
        <hr />
        <button type="button" disabled={of.kind === "input"} onClick={() => edit({ edit: "with_input", attribute })}>
          Turn into an input
        </button>
        {item("delete")}
      </Menu>
      {task && <TaskDialog task={task} of={of} onClose={() => setTask(null)} />}
    </>
  );
}

function TaskDialog({ task, of, onClose }: { task: Task; of: Attribute; onClose(): void }) {
  const { attribute, usedBy } = of;
  const others = [...attributes.value.values()].filter(
    (other) => other !== of && !other.continuous && (task !== "replace" || other.kind === "input"),
  );
  const targets = [
    ...(task === "move" || task === "copy" ? [["", "(the top)"] as const] : []),
    ...options(others.map((other) => other.attribute)),
  ];
  const parents = [...(task === "delete" ? [["", "(every parent)"] as const] : []), ...options(usedBy)];
  const [target, setTarget] = useState(task === "copy" ? (usedBy[0] ?? "") : (targets[0]?.[0] ?? ""));
  const [from, setFrom] = useState(parents[0]?.[0] ?? "");
  const [kept, setKept] = useState("");
  const [to, under, like] = [target || null, from || null, kept || null];
  const edits: Record<Task, Edit> = {
    move: { edit: "with_moved", to, under, like },
    copy: { edit: "with_copy", under: to },
    link: { edit: "with_link", under: to },
    replace: { edit: "with_link", replacing: to },
    unlink: { edit: "without_link", under },
    delete: { edit: "without_attribute", under, like },
  };
  const leaves = task === "move" || task === "delete";
  const ruled = usedBy.map((name) => attributes.value.get(name)!).some((up) => up.rules && up.arguments.length > 1);
  const also = () => (task === "delete" ? { attribute: usedBy[0] ?? null } : {});
  return (
    <Dialog title={`${TITLES[task]}: ${attribute}`} onClose={onClose}>
      {(leaves || task === "unlink") && usedBy.length > 1 && (
        <Field label="From under">
          <Select value={from} options={parents} onChange={setFrom} />
        </Field>
      )}
      {task !== "delete" && task !== "unlink" && (
        <Field label={task === "replace" ? "In place of" : "To go under"}>
          <Select value={target} options={targets} onChange={setTarget} />
        </Field>
      )}
      {leaves && ruled && (
        <Field label="The parent that it leaves keeps">
          <Select
            value={kept}
            options={[
              ["", "every result that was possible"],
              ...of.values.map(({ name }) => [name, `the rules for ${name}`] as const),
            ]}
            onChange={setKept}
          />
        </Field>
      )}
      <div class="row">
        <button
          type="button"
          class="primary"
          onClick={() => (onClose(), edit({ ...edits[task], attribute }, { also }))}
        >
          {task === "move" || task === "copy" || task === "delete" ? TITLES[task] : "Do it"}
        </button>
      </div>
    </Dialog>
  );
}
