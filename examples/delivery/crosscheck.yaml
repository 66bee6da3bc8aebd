version: 1
cluster_groups:
  prod: ["prod-??"]
