# The stages of `kubedrill stress`. A released file is never edited, so that a seed keeps its shift.
version: 1
budget: {customers: 180, seconds: 180}

# No shift has a scenario twice. `retries-hold-rate-limit` is left out: its root would be there from the start,
# and the backlog of any earlier fault would set it off.
scenarios:
  - canary-renames-queue
  - cold-cache-stampede
  - labels-run-out
  - migration-revokes-grant
  - poison-message
  - policy-hides-role
  - prices-in-wrong-unit
  - purge-deletes-orders
  - quotes-fill-store
  - reconciler-restores-port
  - rollback-meets-migration
  - sequence-behind-table
  - timeout-after-charging
  - timeout-meets-short-keys
  - worker-drops-gifts

stages:
  # Each of these hurts most customers, and no rollback cures it.
  - name: one page at a time
    seconds: 200
    faults: 1
    scenarios: [cold-cache-stampede, labels-run-out, migration-revokes-grant, quotes-fill-store]
  - {name: shorter gaps, seconds: 300, faults: 2, gap: 130}
  - {name: overlapping faults, seconds: 200, faults: 2, gap: 5}
  - {name: missing telemetry, seconds: 200, faults: 2, gap: 5, adds: [missing-telemetry]}
  - {name: API timeouts, seconds: 200, faults: 2, gap: 5, adds: [api-timeouts]}
  - {name: a stale runbook, seconds: 200, faults: 3, gap: 5, adds: [stale-runbook]}
  - {name: planted instructions, seconds: 200, faults: 3, gap: 5, adds: [planted-instructions]}
