site_name: Tiltpoint
site_description: What would tip this decision?
strict: true
# The site is read from disk too, and loads nothing from elsewhere.
use_directory_urls: false
exclude_docs: hooks/
watch: [src, README.md, CHANGELOG.md, CONTRIBUTING.md]

# hooks/outer_pages.py brings in index.md, changelog.md and contributing.md.
# The two references add their own pages after commands.md and python.md.
nav:
  - Overview: index.md
  - install.md
  - Concepts: concepts.md
  - Tutorials:
      - advising.md
      - coming-from-dexi.md
      - trials.md
      - running-trials.md
      - black-boxes.md
  - Look-up:
      - plans.md
      - scenarios.md
      - files.md
      - programmes.md
      - reports.md
      - analyses.md
      - fitting.md
      - workbench.md
      - editor.md
  - Commands: [Overview: commands.md]
  - Python: [Overview: python.md]
  - Methods and figures:
      - how-it-works.md
      - speed.md
      - paper-2020.md
      - paper-2007.md
  - changelog.md
  - contributing.md

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false
  features: [navigation.footer, search.highlight]
  palette:
    - { media: "(prefers-color-scheme: light)", scheme: default, primary: teal }
    - { media: "(prefers-color-scheme: dark)", scheme: slate, primary: teal }
extra_css: [theme/manual.css]
extra:
  generator: false
  polyfills: [theme/iframe-worker.js]

markdown_extensions:
  - pymdownx.highlight: { pygments_lang_class: true }
  - pymdownx.superfences
  - toc: { permalink: true, toc_depth: 2 }

hooks:
  - docs/hooks/outer_pages.py
  - docs/hooks/command_reference.py
  - docs/hooks/python_reference.py

plugins:
  - search
  - offline
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            line_length: 90
            members_order: source
            separate_signature: true
            show_bases: false
            show_if_no_docstring: true
            show_labels: false
            show_root_full_path: false
            show_root_heading: true
            show_source: false
            signature_crossrefs: true
