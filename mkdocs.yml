site_name: beam
theme: {name: readthedocs, highlightjs: false}
use_directory_urls: false
nav:
  - index.md
  - tutorial.md
  - paper.md
  - input.md
  - preparation.md
  - missing-data.md
  - which-test.md
  - ranking.md
  - robustness.md
  - mcda.md
  - leaderboard.md
  - items.md
  - recipes.md
  - planning.md
  - explaining.md
  - command-line.md
  - r.md
  - coming-from.md
  - validation.md
  - peers.md
  - simulation.md
  - simulation/intervals.md
  - simulation/gaps.md
  - performance.md
  - large-tables.md
  - api.md
  - contributing.md
markdown_extensions: [tables, pymdownx.highlight, pymdownx.superfences]
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            heading_level: 3
            show_source: false
            show_bases: false
            filters: ["!^_"]
            members_order: alphabetical
            docstring_style: numpy
            # Names come from the registry, and docstrings from the declared options.
            force_inspection: true
