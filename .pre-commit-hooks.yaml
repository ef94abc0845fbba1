- id: skuref
  name: skuref explain
  description: Fail on a new error in NodePools, NodeClasses or workloads.
  entry: skuref explain
  args: [., --base, "git:HEAD"]
  language: python
  additional_dependencies: [tfparse, tree-sitter, tree-sitter-hcl] # the extra `terraform`
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0" # which named that stage
  pass_filenames: false
  always_run: true # a deleted pool is no changed file
