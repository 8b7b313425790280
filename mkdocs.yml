site_name: beam
theme: {name: readthedocs, highlightjs: false}
use_directory_urls: false
nav:
  - index.md
  - tutorial.md
  - missing-data.md
  - which-test.md
  - ranking.md
  - input.md
  - command-line.md
  - r.md
  - coming-from.md
  - validation.md
  - simulation.md
  - performance.md
  - api.md
  - contributing.md
markdown_extensions: [tables, pymdownx.highlight, pymdownx.superfences]
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            heading_level: 3
            show_source: false
            show_bases: false
            members_order: alphabetical
            docstring_options: {warn_missing_types: false}
