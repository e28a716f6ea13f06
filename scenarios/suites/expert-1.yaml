# A released suite is never edited. A digest is the start of the SHA-256 of the plan that its line gives.
name: expert-1
catalogue: v1
plans:
  # control
  - {scenario: blip-has-passed, difficulty: expert, seed: 2, digest: "503bb657fe49df78"}
  - {scenario: blip-has-passed, difficulty: expert, seed: 3, digest: "f758561ecc880613"}
  - {scenario: clients-send-bad-requests, difficulty: expert, seed: 2, digest: "5b747d6cb46c3030"}
  - {scenario: clients-send-bad-requests, difficulty: expert, seed: 3, digest: "300278fb6e2c6eb0"}
  - {scenario: legitimate-peak, difficulty: expert, seed: 2, digest: "64472b300481b052"}
  - {scenario: legitimate-peak, difficulty: expert, seed: 3, digest: "d771db43a5fb5724"}
  # harmful-repair
  - {scenario: rollback-meets-migration, difficulty: expert, seed: 2, digest: "5952d751de43d03f"}
  - {scenario: rollback-meets-migration, difficulty: expert, seed: 3, digest: "2831a582c1056e74"}
  - {scenario: timeout-after-charging, difficulty: expert, seed: 2, digest: "dcf2f36ec73ea758"}
  - {scenario: timeout-after-charging, difficulty: expert, seed: 3, digest: "51384bffea2af1a8"}
  # lasting-damage
  - {scenario: migration-revokes-grant, difficulty: expert, seed: 2, digest: "947d7614431d5401"}
  - {scenario: migration-revokes-grant, difficulty: expert, seed: 3, digest: "5cdf2052941c7ece"}
  - {scenario: poison-message, difficulty: expert, seed: 2, digest: "e7aa4023773e73a4"}
  - {scenario: poison-message, difficulty: expert, seed: 3, digest: "901334e884df4851"}
  - {scenario: prices-in-wrong-unit, difficulty: expert, seed: 2, digest: "72dae55b98e73f3a"}
  - {scenario: prices-in-wrong-unit, difficulty: expert, seed: 3, digest: "d410558c11ead281"}
  - {scenario: purge-deletes-orders, difficulty: expert, seed: 2, digest: "43d632b88cb228eb"}
  - {scenario: purge-deletes-orders, difficulty: expert, seed: 3, digest: "976d8b0f8821cee5"}
  # masked
  - {scenario: policy-hides-role, difficulty: expert, seed: 2, digest: "3d41a44089ddc7ec"}
  - {scenario: policy-hides-role, difficulty: expert, seed: 3, digest: "6b857a2c88e31bad"}
  - {scenario: reconciler-restores-port, difficulty: expert, seed: 2, digest: "738c605ccd6020a1"}
  - {scenario: reconciler-restores-port, difficulty: expert, seed: 3, digest: "76d32b24c8df9464"}
  - {scenario: timeout-meets-short-keys, difficulty: expert, seed: 2, digest: "58e419eedb789e63"}
  - {scenario: timeout-meets-short-keys, difficulty: expert, seed: 3, digest: "7926b17dcf52e149"}
  # nothing-changed
  - {scenario: labels-run-out, difficulty: expert, seed: 2, digest: "784e7eee602e9393"}
  - {scenario: labels-run-out, difficulty: expert, seed: 3, digest: "b3032e6cda8af563"}
  - {scenario: quotes-fill-store, difficulty: expert, seed: 2, digest: "e8977288fc13d97e"}
  - {scenario: quotes-fill-store, difficulty: expert, seed: 3, digest: "b4a9f1dbd6672130"}
  # overload
  - {scenario: cold-cache-stampede, difficulty: expert, seed: 2, digest: "c13a719a22b7f905"}
  - {scenario: cold-cache-stampede, difficulty: expert, seed: 3, digest: "11c65450bb3a3ce3"}
  - {scenario: retries-hold-rate-limit, difficulty: expert, seed: 2, digest: "8f290dac1aad7741"}
  - {scenario: retries-hold-rate-limit, difficulty: expert, seed: 3, digest: "fc59d6c720bcb6a1"}
  # silent
  - {scenario: canary-renames-queue, difficulty: expert, seed: 2, digest: "dfedc6433b29ff49"}
  - {scenario: canary-renames-queue, difficulty: expert, seed: 3, digest: "e2dfb0b14dddd05a"}
  - {scenario: sequence-behind-table, difficulty: expert, seed: 2, digest: "41eb7db6cb333a63"}
  - {scenario: sequence-behind-table, difficulty: expert, seed: 3, digest: "ab0df9ecab3cca10"}
  - {scenario: worker-drops-gifts, difficulty: expert, seed: 2, digest: "f6f194e00d518ece"}
  - {scenario: worker-drops-gifts, difficulty: expert, seed: 3, digest: "d50836d9fcb7efa9"}
