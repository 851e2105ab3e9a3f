# These run the tools of the active virtual environment, so their versions are those that CI uses.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: ruff check --fix --force-exclude
        language: system
        types_or: [python, pyi, jupyter]
      - id: ruff-format
        name: ruff format
        entry: ruff format --force-exclude
        language: system
        types_or: [python, pyi, jupyter, markdown]
      - id: import-linter
        name: import-linter
        entry: lint-imports
        language: system
        files: ^(cfsim/|pyproject\.toml)
        pass_filenames: false
      - id: mypy
        name: mypy
        entry: mypy
        language: system
        types_or: [python, pyi]
        pass_filenames: false
      - id: front-end
        name: front end
        entry: npm run --silent check
        language: system
        files: ^cfsim/frontend/
        pass_filenames: false
