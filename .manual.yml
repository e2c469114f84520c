site_name: RECLA
site_description: Regression through classification
theme:
  font: false
markdown_extensions:
  - tables
  - pymdownx.superfences
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [., plugins]
          options:
            docstring_style: numpy
            docstring_options: { warn_unknown_params: false }
            heading_level: 3
            inherited_members: true
            show_bases: false
            show_root_full_path: false
            show_root_heading: true
            show_source: false
nav:
  - Quick start: index.md
  - The method: method.md
  - What to choose: choosing.md
  - Models:
      - Scorecards and rules: scorecard.md
      - Trees: trees.md
      - The ensemble: ensemble.md
      - Thresholds: thresholds.md
  - Your data:
      - Tables in Python: tables.md
      - Table files: table-files.md
      - Repeated and new rows: rows.md
      - Later dates: future.md
  - Results:
      - Distributions and intervals: distributions.md
      - Explaining predictions: explaining.md
      - Plots and the report: plots.md
      - Model files: model-files.md
  - The command line: command-line.md
  - Coming from Weka: weka.md
  - Extending it:
      - Writing a plugin: plugins.md
      - The contracts: contracts.md
      - Recent methods: recent-methods.md
      - Comparing methods: comparing.md
  - Performance: performance.md
  - Architecture: architecture.md
  - Reference: reference.md
