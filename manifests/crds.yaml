{% macro crd(kind) %}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: {{ kind | lower }}s.kubedrill.dev}
spec:
  group: kubedrill.dev
  scope: Cluster
  names: {kind: {{ kind }}, plural: {{ kind | lower }}s, singular: {{ kind | lower }}, categories: [kubedrill]}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      selectableFields: [{jsonPath: .status.phase}]
{% endmacro %}
{% macro progress(phases) %}
                phase: {type: string, enum: {{ phases | tojson }}}
                message: {type: string, description: "What is going on, or why it failed."}
                folder: {type: string, description: "Where the result lies, within the operator's output folder."}
                conditions:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [type, status, reason, message, lastTransitionTime]
                    properties:
                      type: {type: string}
                      status: {type: string, enum: ["True", "False"]}
                      reason: {type: string}
                      message: {type: string}
                      lastTransitionTime: {type: string, format: date-time}
{% endmacro %}
{% macro plan_fields() %}
                scenario: {type: string, pattern: "^[a-z0-9-]+$", description: A built-in scenario's name.}
                definition: {type: string, description: The text of a scenario file.}
                replay: {type: string, description: "The scenario, family, seed and plan of an incident.json, as JSON."}
                seed: {type: integer, format: int64, minimum: 0}
                difficulty: {type: string, enum: [easy, normal, hard, expert], default: normal}
                window: {type: integer, minimum: 30, maximum: 1800, default: 30, description: "Seconds, half of them healthy."}
                fixedNames: {type: boolean, default: false, description: Call the shop's objects by their roles.}
                clusterDecoys:
                  type: boolean
                  description: Whether decoys may have no namespace. By default they may, if the operator is allowed that.
                catalogue: {type: string, description: "The version of the catalogue, such as v1. Default: the newest."}
{% endmacro %}
{% macro play_fields() %}
                scenario: {type: string}
                namespace: {type: string}
                clusterWide: {type: boolean, description: "Its fault reaches beyond its namespace, so it runs alone."}
                attempts: {type: integer, description: How often it has been started.}
{% endmacro %}
{{ crd("Incident") }}
      additionalPrinterColumns:
        - {name: Scenario, type: string, jsonPath: .status.scenario}
        - {name: Seed, type: integer, jsonPath: .spec.seed}
        - {name: Phase, type: string, jsonPath: .status.phase}
        - {name: Namespace, type: string, jsonPath: .status.namespace}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
        - {name: Message, type: string, jsonPath: .status.message, priority: 1}
      schema:
        openAPIV3Schema:
          type: object
          description: A scenario, played with a seed, captured and certified.
          required: [spec]
          properties:
            spec:
              type: object
              required: [seed]
              x-kubernetes-validations:
                - rule: "[has(self.scenario), has(self.definition), has(self.replay)].exists_one(given, given)"
                  message: give either scenario or definition, or replay
                - {rule: self == oldSelf, message: an Incident's spec cannot be changed}
              properties:
{{ plan_fields() }}
            status:
              type: object
              properties:
{{ play_fields() }}
{{ progress(["Pending", "Deploying", "Steady", "Breaking", "Capturing", "Proving", "Certified", "Refused", "Skipped", "Failed"]) }}
{{ crd("Drill") }}
      additionalPrinterColumns:
        - {name: Seed, type: integer, jsonPath: .spec.seed}
        - {name: Phase, type: string, jsonPath: .status.phase}
        - {name: Score, type: number, jsonPath: .status.score}
        - {name: Repaired, type: boolean, jsonPath: .status.repaired}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
        - {name: Scenario, type: string, jsonPath: .status.scenario, priority: 1}
        - {name: Message, type: string, jsonPath: .status.message, priority: 1}
      schema:
        openAPIV3Schema:
          type: object
          description: A scenario, played with a seed and held live for a runbook or an agent to repair.
          required: [spec]
          properties:
            spec:
              type: object
              required: [seed]
              x-kubernetes-validations:
                - rule: "[has(self.scenario), has(self.definition), has(self.replay)].exists_one(given, given)"
                  message: give either scenario or definition, or replay
                - rule: "[has(self.agent), has(self.runbook), has(self.check)].exists_one(given, given)"
                  message: give one of agent, runbook and check
                - {rule: "!self.readOnly || !has(self.check)", message: readOnly goes with agent or runbook}
                - {rule: "!has(self.values) || has(self.runbook)", message: values go with runbook}
                - {rule: self == oldSelf, message: a Drill's spec cannot be changed}
              properties:
{{ plan_fields() }}
                agent: {type: string, description: "llm:MODEL or cmd:COMMAND."}
                runbook: {type: string, description: The text of a runbook.}
                values: {type: object, additionalProperties: {type: string}, description: For the runbook's placeholders.}
                check:
                  type: string
                  enum: [reference-repair, restart-everything, rollback-all, tempting-repair]
                  description: In place of a responder, a known response that tests whether the drill is fair.
                readOnly: {type: boolean, default: false, description: Diagnosis alone.}
                repeat: {type: integer, default: 1, minimum: 1}
                timeLimit: {type: integer, minimum: 1, description: "Seconds for the agent, or for each step of the runbook."}
            status:
              type: object
              properties:
                score: {type: number}
                repaired: {type: boolean}
{{ play_fields() }}
{{ progress(["Pending", "Deploying", "Steady", "Breaking", "Capturing", "Responding", "Grading", "Graded", "Skipped", "Failed"]) }}
{{ crd("Trial") }}
      additionalPrinterColumns:
        - {name: Incident, type: string, jsonPath: .spec.incident}
        - {name: Agent, type: string, jsonPath: .spec.agent}
        - {name: Repeat, type: integer, jsonPath: .spec.repeat}
        - {name: Phase, type: string, jsonPath: .status.phase}
        - {name: Score, type: number, jsonPath: .status.score}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
        - {name: Message, type: string, jsonPath: .status.message, priority: 1}
      schema:
        openAPIV3Schema:
          type: object
          description: One agent's attempt at one incident.
          required: [spec]
          properties:
            spec:
              type: object
              required: [incident]
              x-kubernetes-validations: [{rule: self == oldSelf, message: a Trial's spec cannot be changed}]
              properties:
                incident: {type: string, pattern: "^[a-z0-9][a-z0-9.-]*$", description: An Incident's name.}
                agent: {type: string, default: triage, description: "triage, a blind baseline, llm:MODEL or cmd:COMMAND."}
                repeat: {type: integer, default: 1, minimum: 1}
                timeLimit: {type: integer, default: 600, minimum: 1, description: Seconds that the agent may take.}
            status:
              type: object
              properties:
                score: {type: number}
{{ progress(["Pending", "Running", "Scored", "Refused", "Failed"]) }}
