site_name: RECLA
site_description: Regression through classification
exclude_docs: "*.py"
theme:
  name: material
  font: false
markdown_extensions:
  - tables
  - pymdownx.superfences
validation:
  omitted_files: warn
  anchors: warn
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
  - Using it:
      - What to choose: choosing.md
      - Tables in Python: tables.md
      - Distributions and intervals: distributions.md
      - The ensemble: ensemble.md
      - Thresholds: thresholds.md
      - Plots and the report: plots.md
      - The command line: command-line.md
      - Model files: model-files.md
      - Coming from Weka: weka.md
  - Extending it:
      - Writing a plugin: plugins.md
      - The four contracts: contracts.md
      - Comparing methods: comparing.md
  - Performance: performance.md
  - Architecture: architecture.md
  - Reference: reference.md
