# A released suite is never edited. A digest is the start of the SHA-256 of the plan that its line gives.
name: core-1
catalogue: v1
plans:
  # admission
  - {scenario: admission-policy-too-strict, difficulty: normal, seed: 101, digest: "b53522821529e6cc"}
  - {scenario: default-limit-below-request, difficulty: hard, seed: 102, digest: "0277ba6c481e97f0"}
  - {scenario: limit-range-maximum, difficulty: normal, seed: 103, digest: "dee281a7f5500acf"}
  - {scenario: pod-security-tightened, difficulty: hard, seed: 104, digest: "4c43e33061168fdc"}
  - {scenario: quota-demands-limits, difficulty: normal, seed: 105, digest: "3711862863ed2d8e"}
  - {scenario: quota-exhaustion, difficulty: hard, seed: 106, digest: "924437b660d6afa3"}
  # configuration
  - {scenario: config-deleted, difficulty: normal, seed: 107, digest: "888e39e926bb9669"}
  - {scenario: config-key-lost, difficulty: hard, seed: 108, digest: "f569ed61d8564f40"}
  - {scenario: malformed-live-setting, difficulty: normal, seed: 109, digest: "43af3e531e3a1bd2"}
  - {scenario: password-rotated-on-one-side, difficulty: hard, seed: 110, digest: "1686c85b0b48ea63"}
  - {scenario: retry-storm, difficulty: normal, seed: 111, digest: "f46921b1249d0859"}
  - {scenario: wrong-dependency-address, difficulty: hard, seed: 112, digest: "a7596de44577e983"}
  # controllers
  - {scenario: schedule-pauses-writes, difficulty: normal, seed: 113, digest: "7fd4788ba9d0e4d7"}
  - {scenario: schedule-pauses-writes, difficulty: hard, seed: 114, digest: "1acce0fc854cac40"}
  - {scenario: schedule-scales-down, difficulty: normal, seed: 115, digest: "5422e68efef41ea9"}
  - {scenario: schedule-scales-down, difficulty: hard, seed: 116, digest: "7586bfbecaf02d0f"}
  - {scenario: sync-agent-reverts-config, difficulty: normal, seed: 117, digest: "7cc7af8bb48a5134"}
  - {scenario: sync-agent-reverts-config, difficulty: hard, seed: 118, digest: "af038bc36d5ea477"}
  # data
  - {scenario: connection-cap-lowered, difficulty: normal, seed: 119, digest: "55dbf7e5f7295b2b"}
  - {scenario: connection-cap-lowered, difficulty: hard, seed: 120, digest: "eee0419557530a66"}
  - {scenario: cache-full-without-eviction, difficulty: normal, seed: 121, digest: "94fb6208ca67a07c"}
  - {scenario: client-hoards-connections, difficulty: hard, seed: 122, digest: "878fc4156ed022b9"}
  - {scenario: database-read-only, difficulty: normal, seed: 123, digest: "73581da5aae0f66e"}
  - {scenario: job-holds-table-lock, difficulty: hard, seed: 124, digest: "9b7733591d2d4331"}
  # identity
  - {scenario: binding-wrong-subject, difficulty: normal, seed: 125, digest: "5b44af89b34ac9e9"}
  - {scenario: binding-wrong-subject, difficulty: hard, seed: 126, digest: "8380f04ec08ef48e"}
  - {scenario: role-loses-verb, difficulty: normal, seed: 127, digest: "5e581ccd0a377c26"}
  - {scenario: role-loses-verb, difficulty: hard, seed: 128, digest: "dfddd9d76dccbf5b"}
  - {scenario: account-deleted, difficulty: normal, seed: 129, digest: "2ce2aca253eeb216"}
  - {scenario: token-not-mounted, difficulty: hard, seed: 130, digest: "41f89c9d4b20c4e8"}
  # network
  - {scenario: egress-forgets-dns, difficulty: normal, seed: 131, digest: "783df62085bda67c"}
  - {scenario: network-policy-block, difficulty: hard, seed: 132, digest: "0f1636b3d99dbd03"}
  - {scenario: policy-wrong-port, difficulty: normal, seed: 133, digest: "99c507c8481a8ff6"}
  - {scenario: selector-matches-nothing, difficulty: hard, seed: 134, digest: "11c41d282d0761ea"}
  - {scenario: service-deleted, difficulty: normal, seed: 135, digest: "039d1c82fe7d5953"}
  - {scenario: wrong-target-port, difficulty: hard, seed: 136, digest: "41f647ad2d19860e"}
  # resources
  - {scenario: batch-client-floods, difficulty: normal, seed: 137, digest: "d366289df415bfe8"}
  - {scenario: batch-client-floods, difficulty: hard, seed: 138, digest: "49d5e127e4bf9911"}
  - {scenario: job-fills-cache, difficulty: normal, seed: 139, digest: "ba4740e5cdfe0359"}
  - {scenario: memory-limit-too-low, difficulty: hard, seed: 140, digest: "a7a29a50c2e1c8f7"}
  - {scenario: release-leaks-connections, difficulty: normal, seed: 141, digest: "3ad4d84d9209f8fd"}
  - {scenario: release-leaks-memory, difficulty: hard, seed: 142, digest: "9a75ed40c1d13aab"}
  # rollout
  - {scenario: broken-rollout, difficulty: normal, seed: 143, digest: "9343776e3408c129"}
  - {scenario: init-container-hangs, difficulty: hard, seed: 144, digest: "a549b37e84efed3b"}
  - {scenario: listening-port-moved, difficulty: normal, seed: 145, digest: "6b8eb39803637dc2"}
  - {scenario: readiness-path-wrong, difficulty: hard, seed: 146, digest: "97d714fe867b76ae"}
  - {scenario: release-changes-reply, difficulty: normal, seed: 147, digest: "e44ed9457e1467a8"}
  - {scenario: slow-release, difficulty: hard, seed: 148, digest: "534d47f847cae23c"}
  # scheduling
  - {scenario: default-request-fits-no-node, difficulty: normal, seed: 149, digest: "c818024270421aae"}
  - {scenario: default-request-fits-no-node, difficulty: hard, seed: 150, digest: "14f6ed3bb769d2b5"}
  - {scenario: scaled-to-zero, difficulty: normal, seed: 151, digest: "b93e397a3626c907"}
  - {scenario: scaled-to-zero, difficulty: hard, seed: 152, digest: "2c9f7709ddbe3385"}
  - {scenario: priority-class-deleted, difficulty: normal, seed: 153, digest: "783510ad83b8f410"}
  - {scenario: selector-fits-no-node, difficulty: hard, seed: 154, digest: "c483bbdfac4fed1d"}
  # storage
  - {scenario: mounted-file-renamed, difficulty: normal, seed: 155, digest: "147890a2f4dd5153"}
  - {scenario: mounted-file-renamed, difficulty: hard, seed: 156, digest: "03949d22925dd4e4"}
  - {scenario: claim-cannot-bind, difficulty: normal, seed: 157, digest: "7209ad7743eef8e2"}
  - {scenario: claim-deleted, difficulty: hard, seed: 158, digest: "f84c7cbc05e9e97b"}
  - {scenario: data-mounted-read-only, difficulty: normal, seed: 159, digest: "7f0d6f03d060da57"}
  - {scenario: snapshots-cannot-be-saved, difficulty: hard, seed: 160, digest: "32b5b9e41d086808"}
