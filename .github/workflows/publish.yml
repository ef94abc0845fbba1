# Publishes the site on each push, after each release, and every night with that day's prices.
# It needs no cloud account. Under Settings > Pages, set the source to GitHub Actions.
name: Publish

on:
  push:
    branches: [main]
  workflow_run: # Pages takes no deployment from a tag, and this runs on the default branch.
    workflows: [Release]
    types: [completed]
  schedule:
    - cron: "43 4 * * *"
  workflow_dispatch:

permissions: {}

concurrency:
  group: pages

jobs:
  build:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pages: read
    env:
      SKUREF_DATA_DIR: build/data
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # the history is of the tags
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - run: pip install -r requirements.txt
      - uses: actions/cache@v6 # so that a feed which fails keeps its earlier data
        with:
          path: build/data
          key: skuref-data-${{ github.run_id }}
          restore-keys: skuref-data-
      - name: Update the data
        # Add --all-regions to let readers choose among them, or --savings-plans.
        run: |
          status=0
          skuref update || status=$?
          if [ "$status" = 1 ]; then echo "::warning::A feed failed, so some data is older."; fi
          test "$status" -le 1
      - name: Get the tables of the releases
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          mkdir -p build/history
          for tag in $(git tag --list 'v*'); do
            gh release download "$tag" --pattern types.json --output "build/history/${tag//\//-}.json" \
              || echo "::warning::$tag has no tables, so it is not in the history."
          done
      - id: pages
        uses: actions/configure-pages@v6
      - name: Build the site
        env:
          SITE_URL: ${{ steps.pages.outputs.base_url }}
        run: skuref build --out build/site
      - run: mkdocs build --config-file=manual.yml
      - uses: actions/upload-pages-artifact@v5
        with:
          path: build/site

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      id-token: write
      pages: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
