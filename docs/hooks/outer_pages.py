"""Makes pages of the README, the changelog and the guide for contributors, which lie outside ``docs``."""

import re
from pathlib import Path

from mkdocs.structure.files import File

ROOT = Path(__file__).parents[2]
PAGES = {
    "README.md": "index.md",
    "CHANGELOG.md": "changelog.md",
    "CONTRIBUTING.md": "contributing.md",
    "CITATION.cff": "citation.txt",
}


def on_files(files, config):
    for name, page in PAGES.items():
        text = (ROOT / name).read_text(encoding="utf-8")
        files.append(File.generated(config, page, content=text.replace("](docs/", "](")))


def on_page_markdown(markdown, **_):
    names = "|".join(map(re.escape, PAGES))
    return re.sub(rf"\]\((?:\.\./)?({names})", lambda link: f"]({PAGES[link[1]]}", markdown)
