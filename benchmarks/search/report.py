"""Keeping results between runs, and printing them."""

import json
import re

from benchmarks.search.questions import OUT


def stored(name, measure, questions, *, reuse):
    """``measure(question, seed)`` for each question, kept as it comes. With ``reuse``, an earlier run goes on."""
    path = OUT / f"{re.sub('[^a-z0-9]+', '-', name.lower())}.jsonl"
    OUT.mkdir(parents=True, exist_ok=True)
    lines = path.read_text(encoding="utf-8").splitlines() if reuse and path.exists() else []
    with path.open("a" if reuse else "w", encoding="utf-8", buffering=1) as stream:
        for seed in range(len(lines), len(questions)):
            lines.append(json.dumps(measure(questions[seed], seed)))
            print(lines[-1], file=stream)
    return [json.loads(line) for line in lines[: len(questions)]]


def print_markdown(headers, rows):
    for row in (headers, ["---"] * len(headers), *rows):
        print(f"| {' | '.join(map(str, row))} |")
    print(flush=True)


def share(flags):
    flags = list(flags)
    return f"{sum(flags) / len(flags):.1%}" if flags else "–"
