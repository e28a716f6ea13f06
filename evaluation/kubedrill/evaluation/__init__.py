"""Sets of incidents and runs of trials: evaluating, resuming, auditing, splitting and packing them."""
