"""An outside box: ``program.py MODE [INPUT OUTPUT]``. Its yield is good from 5 up."""

import csv
import sys
import time
from pathlib import Path

mode, *files = sys.argv[1:]
text = Path(files[0]).read_text(encoding="utf-8") if files else sys.stdin.buffer.read().decode()
rows = list(csv.DictReader(text.splitlines()))
for row in rows:
    harvest = ["-", "=", "+ été"].index(row["Tillage"]) + 2 * (row["Crop"] == "maize") + float(row["Dose"]) / 20
    row["outcome"] = harvest if mode == "numbers" else "good" if harvest >= 5 else "poor"
if mode == "indexed":
    rows = [{"": number, "outcome": row["outcome"]} for number, row in enumerate(rows)]
if mode == "forgetful":
    rows = [{"": number, "Tillage": row["Tillage"], "Crop": row["Crop"]} for number, row in enumerate(rows, 5)]
if mode == "crash" and len(rows) > 1:
    sys.exit("no licence")
if mode == "hang" and len(rows) > 1:
    time.sleep(60)
if mode in ("flood", "noisy"):
    (sys.stdout if mode == "flood" else sys.stderr).writelines(["x" * 10**6] * 50)
    sys.exit(1)
if mode == "reversed":
    rows.reverse()
if mode == "short":
    del rows[1:]
if mode != "silent":
    sys.stdout.reconfigure(encoding="utf-8", newline="")
    with Path(files[1]).open("w", encoding="utf-8", newline="") if files else sys.stdout as stream:
        writer = csv.DictWriter(stream, ["outcome"] if mode == "bare" else list(rows[0]), extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)
