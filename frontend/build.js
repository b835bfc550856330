// Builds the page into the Python package. With --check, only tells whether the files there are up to date.
import { existsSync, mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "esbuild";

const TARGET = "../src/tiltpoint/web/static";

const { outputFiles, metafile } = await build({
  entryPoints: ["src/main.tsx", "src/vega.ts", "src/styles/style.css", "src/index.html", "src/icon.svg"],
  // Vega is several times the size of the rest, so it is fetched only when a chart is shown.
  external: ["./vega.js"],
  entryNames: "[name]",
  assetNames: "[name]",
  loader: { ".html": "copy", ".svg": "copy", ".woff2": "file" },
  outdir: TARGET,
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2023",
  legalComments: "none",
  metafile: true,
  write: false,
});

const built = new Map(outputFiles.map((file) => [basename(file.path), Buffer.from(file.contents)]));
built.set("licences.txt", Buffer.from(notices()));

if (process.argv.includes("--check")) {
  const names = new Set([...built.keys(), ...readdirSync(TARGET)]);
  const stale = [...names].filter(
    (name) => !existsSync(join(TARGET, name)) || !built.get(name)?.equals(readFileSync(join(TARGET, name))),
  );
  if (stale.length) {
    console.error(`Out of date: ${stale.join(", ")}. Run "npm run build" and commit the result.`);
    process.exitCode = 1;
  }
} else {
  rmSync(TARGET, { recursive: true, force: true });
  mkdirSync(TARGET);
  for (const [name, contents] of built) writeFileSync(join(TARGET, name), contents);
}

/** The licence of each package that went into the bundles. */
function notices() {
  const folders = Object.keys(metafile.inputs).flatMap(
    (path) => path.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? [],
  );
  const holders = new Map();
  for (const folder of [...new Set(folders)].sort()) {
    const { name, version } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    if (!file) throw new Error(`${name} has no licence file.`);
    const text = readFileSync(join(folder, file), "utf8").replaceAll("\r\n", "\n").trim();
    holders.set(text, [...(holders.get(text) ?? []), `${name} ${version}`]);
  }
  const sections = [...holders].map(([text, names]) => `${names.join("\n")}\n\n${text}\n`);
  return ["The workbench's page includes these packages.\n", ...sections].join(`\n${"-".repeat(80)}\n\n`);
}
