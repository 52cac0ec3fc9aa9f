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
  - Tutorial:
      - Start: index.md
      - From rules to an opponent: tutorial.md
  - How-to guides:
      - Writing a game: games.md
      - Checking a game: checking.md
      - Searching: searching.md
      - Quiescence: quiescence.md
      - Levels of strength: levels.md
      - Solving a whole game: solving.md
      - Learning an evaluator: learning.md
      - Card games and simultaneous moves: hidden.md
      - Native mode: native.md
      - Using every core: threads.md
      - A neural network in MCTS: neural-networks.md
      - Matches: matches.md
      - Game trees: trees.md
      - In a notebook: notebooks.md
      - In a pygame window: pygame.md
      - Thinking on the opponent's time: pondering.md
      - asyncio and web back ends: asyncio.md
      - OpenSpiel: openspiel.md
      - Chess: chess.md
      - easyAI: easyai.md
      - Writing an engine: own-engine.md
  - Explanation:
      - The algorithms: algorithms.md
      - Which engine?: engines.md
      - MCTS: mcts.md
      - Chance: chance.md
      - Connect-three: connect-three.md
      - RISK: risk.md
      - How it works: internals.md
  - Reference:
      - Commands: commands.md
      - File formats: formats.md
      - Limits: limits.md
      - Measurements: measurements.md
      - Every public name: reference.md
      - Glossary: glossary.md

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
