import assert from "node:assert/strict";
import { test } from "node:test";
import { readNumber } from "../src/numbers";
import { fittingDepth, rowsOf } from "../src/parts/treeRows";
import { withoutBlanks } from "../src/records";
import { withAction } from "../src/views/scenario/catalogue";
import { termsOf } from "../src/views/trials/terms";

test("numbers are read with either decimal mark, and never guessed", () => {
  const read = {
    "2,5": 2.5,
    2.5: 2.5,
    " 1 500 ": 1500,
    ",5": 0.5,
    "0,125": 0.125,
    "1e3": 1000,
    INF: null,
    "": undefined,
  };
  for (const [text, number] of Object.entries(read)) assert.equal(readNumber(text, "cost").number, number, text);
  for (const text of ["1,500", "-1", "1.2.3", "12abc", "1e999"]) assert.ok(readNumber(text, "cost").advice, text);
  assert.equal(readNumber("−2,5", "saving").number, -2.5);
  assert.ok(readNumber("inf", "signed").advice && readNumber("1.5", "count").advice);
});

test("a cost of 0 and an infinite one are not blanks", () => {
  assert.deepEqual(withoutBlanks({ a: 0, b: null, c: [], d: {}, e: false, f: undefined }), { a: 0, b: null });
});

const LINES = [null, 0, 1, 1, 0, 4].map((parent, at) => ({
  attribute: "abcdef"[at],
  parent,
  depth: [0, 1, 2, 2, 1, 2][at],
}));
const shown = (open, wanted) =>
  rowsOf(LINES, (line) => open.includes(line.attribute), wanted && ((line) => wanted.includes(line.attribute)))
    .map((row) => LINES[row.at].attribute + { true: "-", false: "+", undefined: "" }[row.open])
    .join(" ");

test("a folded line hides all that is under it", () => {
  assert.equal(shown("ae"), "a- b+ e- f");
  assert.equal(shown("be"), "a+");
  assert.deepEqual([fittingDepth(LINES, 3), fittingDepth(LINES, 6)], [1, Infinity]);
});

test("a hit of a search shows with its ancestors, and each of them can be unfolded", () => {
  assert.equal(shown("", "b"), "a+ b+");
  assert.equal(shown("b", "b"), "a+ b- c d");
  assert.equal(shown("a", "c"), "a- b+ c e+");
});

test("references follow an action that is renamed or deleted", () => {
  const catalogue = [
    { name: "a", cost: 1 },
    { name: "b", cost: 0, needs: ["a"] },
  ];
  assert.deepEqual(withAction(catalogue, "a", { name: "z", cost: 1 })[1].needs, ["z"]);
  assert.deepEqual(withAction(catalogue, "a", null), [{ name: "b", cost: 0 }]);
  assert.deepEqual(withAction(catalogue, null, { name: "c", cost: null, set: {} })[2], { name: "c", cost: null });
});

test("the terms of trials are incomplete until each alternative has a cost", () => {
  const form = { better: "lower", uses: 9, costs: { a: 0 } };
  assert.deepEqual(termsOf(form, ["a", "b"]), { terms: null, missing: ["what a trial costs"] });
  assert.deepEqual(termsOf({ ...form, cost: 5 }, ["a", "b"]).terms.cost, { a: 0, b: 5 });
  assert.equal(termsOf({ ...form, paying: "use", budget: 3 }, ["a", "b"]).terms.budget, undefined);
});
