import assert from "node:assert/strict";
import { test } from "node:test";
import { completed, emptyWork, forgotten, redone, replaced, stepped, undone } from "../src/state/work";

const MODEL = { model: { name: "farm.dxi", digest: "a" } };
const begun = () => stepped(emptyWork(), { files: MODEL, scenario: { to: "best" } });

test("the first opening is no step", () => {
  const work = begun();
  assert.equal(undone(work), work);
  assert.deepEqual(work.draft.scenario, { to: "best" });
});

test("a change that changes nothing is no step, and keeps what can be redone", () => {
  const work = undone(stepped(begun(), { scenario: {} }));
  assert.equal(stepped(work, { scenario: { to: "best" } }), work);
  assert.deepEqual(redone(work).draft.scenario, {});
});

test("a run of keystrokes is one step, which any other step or an undo ends", () => {
  const type = (work, pasted) => stepped(work, { pasted }, "pasted");
  const typed = type(type(begun(), "a"), "ab");
  assert.equal(undone(typed).draft.pasted, "");
  assert.equal(undone(type(stepped(typed, { scenario: {} }), "abc")).draft.pasted, "ab");
  assert.equal(undone(type(redone(undone(typed)), "abc")).draft.pasted, "ab");
});

test("undo goes back a hundred steps, and redo returns from them all", () => {
  let work = begun();
  for (let most = 1; most <= 150; most++) work = stepped(work, { scenario: { max_changes: most } });
  for (let step = 0; step < 150; step++) work = undone(work);
  assert.equal(work.draft.scenario.max_changes, 50);
  for (let step = 0; step < 150; step++) work = redone(work);
  assert.equal(work.draft.scenario.max_changes, 150);
});

test("other work brings its history to an empty page, and is one step elsewhere", () => {
  const [mine, other] = [begun(), stepped(begun(), { pasted: "theirs" })];
  assert.equal(replaced(emptyWork(), other), other);
  assert.deepEqual(replaced(mine, other).draft, other.draft);
  assert.deepEqual(undone(replaced(mine, other)).draft, mine.draft);
});

test("deleted work cannot come back by undo", () => {
  const [first, second] = [begun(), begun()];
  const both = replaced(first, second);
  assert.deepEqual(forgotten(both, first.draft.id).past, []);
  assert.deepEqual(forgotten(both, second.draft.id).draft.files, {});
  assert.deepEqual(forgotten(both, second.draft.id).past, [first.draft]);
});

test("saved work gains the parts that it lacks, and keeps those that are unknown", () => {
  const draft = { id: "x", files: MODEL, later: 1 };
  const { past } = completed({ draft, past: [draft], future: [], settings: {} });
  assert.deepEqual([past[0].id, past[0].edits, past[0].later], ["x", {}, 1]);
});
