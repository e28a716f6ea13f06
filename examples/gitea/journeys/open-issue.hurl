# A script opens an issue through the API, and reads it back.
POST http://git.example/api/v1/repos/{{user}}/notes/issues
[Options]
variable: title={{newUuid}}
[BasicAuth]
{{user}}: {{password}}
{"title": "{{title}}"}
HTTP 201
[Captures]
number: jsonpath "$.number"

GET http://git.example/api/v1/repos/{{user}}/notes/issues/{{number}}
HTTP 200
[Asserts]
jsonpath "$.title" == "{{title}}"
