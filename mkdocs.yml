site_name: gamesearch
site_description: Write a game's rules once; get a correct, explained, budgeted opponent.

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
    - media: "(prefers-color-scheme: dark)"
      scheme: slate

nav:
  - Start: index.md
  - Tutorial: tutorial.md
  - Your game:
      - Writing a game: games.md
      - Checking a game: checking.md
      - In a pygame window: pygame.md
      - OpenSpiel: openspiel.md
      - Chess: chess.md
      - easyAI: easyai.md
  - Engines:
      - Searching: searching.md
      - Which engine?: engines.md
      - MCTS: mcts.md
      - Chance: chance.md
      - Native mode: native.md
      - Writing an engine: own-engine.md
  - Tools:
      - Commands: commands.md
      - Matches: matches.md
      - Game trees: trees.md
  - Examples:
      - Connect-three: connect-three.md
      - RISK: risk.md
  - Look up:
      - Glossary: glossary.md
      - File formats: formats.md
      - Limits: limits.md
      - Measurements: measurements.md
      - How it works: internals.md
      - Reference: reference.md

validation:
  omitted_files: warn
  anchors: warn

extra_css: [site.css]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - tables
  - toc:
      permalink: true

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            heading_level: 3
            members_order: source
            separate_signature: true
            show_bases: false
            show_root_full_path: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
            merge_init_into_class: true
            filters: ["!^_"]
          paths: [src, .]
