"""A stored snapshot, served as if it were a live cluster: to kubectl, client libraries and PromQL."""
