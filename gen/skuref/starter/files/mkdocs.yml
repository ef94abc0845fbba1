site_name: Instance types
site_url: !ENV [SITE_URL, ""]
site_dir: build/site
theme:
  name: skuref
plugins:
  - skuref:
      # What `skuref update` fetches and, over it, any snapshot that `skuref fetch` puts in data/.
      sources: ["updated:aws", "updated:azure", data/*.json]
      # prices: ["updated:aws", "updated:azure", rates.csv]
      # settings: {region: eu-west-1}
      # models: [karpenter, eks-managed]
      # rules: [rules.yaml]
      # node_classes: [cluster/nodeclass.yaml]
      # manifests: [cluster]
      # nodes: [observed.csv]
      # baseline: v1:data/aws.json
