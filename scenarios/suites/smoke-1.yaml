# A released suite is never edited. A digest is the start of the SHA-256 of the plan that its line gives.
name: smoke-1
catalogue: v1
plans:
  - {scenario: admission-policy-too-strict, difficulty: normal, seed: 101, digest: "b53522821529e6cc"}
  - {scenario: config-key-lost, difficulty: hard, seed: 108, digest: "f569ed61d8564f40"}
  - {scenario: connection-cap-lowered, difficulty: normal, seed: 119, digest: "55dbf7e5f7295b2b"}
  - {scenario: binding-wrong-subject, difficulty: hard, seed: 126, digest: "8380f04ec08ef48e"}
  - {scenario: service-deleted, difficulty: normal, seed: 135, digest: "039d1c82fe7d5953"}
  - {scenario: batch-client-floods, difficulty: hard, seed: 138, digest: "49d5e127e4bf9911"}
  - {scenario: broken-rollout, difficulty: normal, seed: 143, digest: "9343776e3408c129"}
  - {scenario: mounted-file-renamed, difficulty: hard, seed: 156, digest: "03949d22925dd4e4"}
