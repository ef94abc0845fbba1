site_name: Instance types
site_url: !ENV [SITE_URL, ""]
site_dir: build/site
theme:
  name: skuref
plugins:
  - skuref:
      # Until a snapshot is fetched into data/, the site shows the bundled data and prices.
      sources: [data/*.json]
      prices: [data/prices/*.json]
      # models: [karpenter, eks-managed]
      # rules: [rules.yaml]
      # node_classes: [cluster/nodeclass.yaml]
      # manifests: [cluster]
      # nodes: [observed.csv]
      # baseline: v1:data/aws.json
