# The manual. Build it after the reference of mkdocs.yml, in whose folder it is published.
site_name: skuref manual
docs_dir: docs
site_dir: build/site/manual
strict: true
validation:
  links: {anchors: warn}
  nav:
    omitted_files: warn
    not_found: ignore # The last entry leads out of the manual.
theme:
  name: readthedocs
  highlightjs: false # It would load from another host.
  navigation_depth: 2
extra_css: [manual.css]
nav:
  - Introduction: index.md
  - Walkthroughs:
      - walkthroughs/choose-a-type.md
      - walkthroughs/publish-a-reference.md
      - walkthroughs/check-a-cluster.md
  - Instance types: [choosing.md, models.md, prices.md, updating.md, sources.md, rules.md]
  - Your own reference: [site.md, writing.md, diffing.md, publishing.md]
  - Your cluster: [explain.md, plan.md, nodes.md, repositories.md, clusters.md, review.md]
  - Reference:
      - reference/commands.md
      - reference/keys.md
      - reference/settings.md
      - reference/columns.md
      - reference/findings.md
      - reference/corrections.md
      - reference/facts.md
      - formats.md
      - python.md
  - About skuref: [other-tools.md, promises.md, accuracy.md, benchmarks.md, architecture.md]
  - Browse the instance types: ../
