"""The box of both search logs, as a function and as a program. It notes each call in calls.txt."""

import csv
import sys
from pathlib import Path


def harvest(fields):
    with Path("calls.txt").open("a") as calls:
        calls.writelines(f"{field['Tillage']} {field['Before']} {field['Nitrogen']}\n" for field in fields)
    fed = [int(field["Nitrogen"]) + 40 * (field["Before"] == "clover") >= 120 for field in fields]
    return [
        "good" if enough and field["Tillage"] != "deep" else "poor" for field, enough in zip(fields, fed, strict=True)
    ]


if __name__ == "__main__":
    print("outcome", *harvest(list(csv.DictReader(sys.stdin))), sep="\n")
