import assert from "node:assert/strict";
import { test } from "node:test";
import { followed, namesToFollow, withFiles } from "../src/state/opening";
import { emptyDraft } from "../src/state/work";

const ref = (name, digest = "1") => ({ name, digest });
const FILES = { model: ref("farm.dxi"), table: ref("farms.csv"), mapping: ref("map.toml") };
const EDITS = { 1: { Tillage: "none" }, 2: { Debt: "low" }, "": { Slope: null } };
const DRAFT = {
  ...emptyDraft(),
  files: { ...FILES, observations: ref("trials.csv") },
  scenario: { fix: ["Slope"] },
  edits: EDITS,
  alternative: "2",
  terms: { uses: 5 },
};

test("another model leaves its table and scenario behind as an entry of their own, but not the trials", () => {
  const next = withFiles(DRAFT, ["model"], { model: ref("other.dxi") }, null);
  assert.deepEqual(Object.keys(next.files).sort(), ["model", "observations"]);
  assert.deepEqual([next.scenario, next.edits, next.terms], [{}, {}, { uses: 5 }]);
  assert.notEqual(next.id, DRAFT.id);
});

test("changes stay with a table of the same name, and never pass to another", () => {
  assert.deepEqual(withFiles(DRAFT, ["table"], { table: ref("farms.csv", "2") }, null).edits, EDITS);
  assert.deepEqual(withFiles(DRAFT, ["table"], { table: ref("others.csv") }, null).edits, {});
  assert.deepEqual(withFiles(DRAFT, ["table"], {}, null).edits, {});
});

test("a workbook's scenario is taken only where there is none, or where it is opened as one", () => {
  const given = ref("template.xlsx");
  const after = (draft, role) => withFiles(draft, [role], { [role]: given }, { to: "best" }).scenario;
  assert.deepEqual(after(DRAFT, "table"), DRAFT.scenario);
  assert.deepEqual(after(DRAFT, "scenario"), { to: "best" });
  assert.deepEqual(after({ ...DRAFT, scenario: {} }, "table"), { to: "best" });
});

test("changes follow rows that swap their names", () => {
  const { edits, alternative, aside } = followed(DRAFT, [{ 1: "2", 2: "1" }]);
  assert.deepEqual([edits, alternative, aside], [{ 2: EDITS[1], 1: EDITS[2], "": EDITS[""] }, "1", []]);
});

test("changes whose row is gone are set aside, and return with it", () => {
  const without = { ...DRAFT, ...followed(DRAFT, [{ 2: "1" }]), files: { ...FILES, table: ref("farms.csv", "2") } };
  assert.deepEqual(without.edits[1], EDITS[2]);
  assert.deepEqual(namesToFollow(without)[1], { before: FILES, names: ["1"] });
  const back = followed(without, [{ 1: "1" }, { 1: "9" }]);
  assert.deepEqual([back.edits[9], back.aside], [EDITS[1], []]);
});

test("changes that return never overwrite newer ones", () => {
  const draft = { ...DRAFT, aside: [{ files: FILES, edits: { old: { Debt: "high" } } }] };
  const { edits, aside } = followed(draft, [{ 1: "1", 2: "2" }, { old: "2" }]);
  assert.deepEqual([edits, aside], [EDITS, draft.aside]);
});

test("an alternative may be called anything", () => {
  const edits = JSON.parse('{"__proto__": {"Debt": "low"}, "constructor": {"Debt": "high"}}');
  const next = followed({ ...DRAFT, edits }, [JSON.parse('{"__proto__": "__proto__"}')]);
  assert.deepEqual([Object.keys(next.edits), Object.keys(next.aside[0].edits)], [["__proto__"], ["constructor"]]);
});
