# Publishes the course. In a fork, first enable workflows on the Actions tab, and choose
# Settings ▸ Pages ▸ Source ▸ GitHub Actions.
name: Pages

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages
  cancel-in-progress: false

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    env:
      # What the site serves is pinned in bandit_teach/_publish/site/web/pins. This fixes what builds it.
      UV_EXCLUDE_NEWER: "2026-12-27"
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 22
      - uses: astral-sh/setup-uv@v10.2.0 # it has no tag for a major version
        with:
          python-version: "3.12"
      - name: Build the site
        run: uv run --extra site bandit-teach site
      - name: Move a slider of the first lesson, in the runner's Chrome
        run: uv run --extra handout python tools/check_site.py site
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
