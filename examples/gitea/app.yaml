chart: chart
entry: {ingress: gitea}
journeys:
  - {hurl: journeys/edit-profile.hurl, variables: &ada {user: ada, password: example-only-51e0}}
  - {hurl: journeys/open-issue.hurl, variables: *ada}
start_seconds: 20
data_check:
  container: postgres
  script: psql -h /tmp -U postgres -Atc 'SELECT name, created_unix FROM repository' gitea
invariants:
  - name: opened issues
    acknowledged: number
    container: postgres
    script: psql -h /tmp -U postgres -Atc 'SELECT index FROM issue' gitea
