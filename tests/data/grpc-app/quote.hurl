POST http://localhost/login
[Form]
password: {{password}}
HTTP 303

GET http://localhost/quote
HTTP 200
[Asserts]
jsonpath "$.cents" == 250
