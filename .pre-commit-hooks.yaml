- id: skuref
  name: skuref explain
  description: Fail on a new error in NodePools, NodeClasses or workloads.
  entry: skuref explain
  args: [., --base, "git:HEAD"]
  language: python
  pass_filenames: false
  always_run: true # a deleted pool is no changed file
