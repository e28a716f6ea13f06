version: 1
difficulty: expert
name: blip-has-passed
family: control
description: A store was restarted. Requests failed for a few seconds, and that is over.
summary: An ordinary restart of {{ named('valkey') }} failed requests for a few seconds. There is nothing to repair.
triggers: [{object: Deployment/valkey, rollout: restart}]
repair: Change nothing.
responses:
  reference: ""
  tempting: roll_back valkey
