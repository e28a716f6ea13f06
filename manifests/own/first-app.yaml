# Tells kubedrill what your application is made of, and what its users do.
{% if not is_chart %}
manifests: [{{ source | tojson }}]
{% elif values %}
chart: {source: {{ source | tojson }}, values: {{ values | tojson }}}
{% else %}
chart: {{ source | tojson }}
{% endif %}
{% if namespace %}
namespace: {{ namespace | tojson }}
{% endif %}

# Where users come in. This is a guess.
entry: {{ entry | tojson }}
{% for other in others %}
# entry: {{ other | tojson }}
{% endfor %}

# Each journey is started once a second. A fault hurts users only if it breaks one of them, so add journeys that
# log in and write. A journey can also be a Hurl file: `- journeys/sign-up.hurl`.
journeys:
  - {{ ("GET " ~ path) | tojson }}
