# What a spare is called in a team's application. If a word of its original's name is in one of these groups, the
# spare has another word of that group in its place.
synonyms:
  - [web, frontend, front, ui, site, portal, www, app]
  - [api, backend, server, service, svc, core]
  - [worker, consumer, processor, runner, agent]
  - [gateway, proxy, edge, router, nginx]
  - [db, database, postgres, postgresql, pg, sql, mysql, mariadb]
  - [cache, redis, valkey, memcached, kv, sessions, store]
  - [config, settings, env, conf, options, params, scripts]
  - [credentials, secret, secrets, auth, login, keys, password]
  - [data, storage, volume, disk, files, uploads]
  - [ingress, allow, callers, inbound, access]
  - [egress, outbound, exits, reach]

# Otherwise it has the first word of its original's name, and one of these.
components: [web, api, app, server, http, core, worker, backend, admin, site]
