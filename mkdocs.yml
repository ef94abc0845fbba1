site_name: skuref
site_url: !ENV [SITE_URL, ""]
docs_dir: site/docs
site_dir: build/site
theme:
  name: skuref
plugins:
  - skuref:
      history: [build/history/*.json]
