# A user logs in, and saves her profile.
POST http://git.example/user/login
[Form]
user_name: {{user}}
password: {{password}}
HTTP 303

GET http://git.example/user/settings
HTTP 200
[Captures]
csrf: regex /name="_csrf" value="([^"]+)"/

POST http://git.example/user/settings
[Form]
_csrf: {{csrf}}
name: {{user}}
description: Last seen at {{newDate}}
HTTP 303
