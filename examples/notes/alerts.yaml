groups:
  - name: notes
    rules:
      - alert: NotesNotSaved
        expr: rate(probe_failures_total{namespace="notes", request=~"PUT.*"}[10s]) > 0
        for: 3s
        labels: {severity: warning}
        annotations: {summary: Notes are not being saved}
