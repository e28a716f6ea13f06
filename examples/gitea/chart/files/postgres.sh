set -eu
if [ ! -d "$PGDATA" ]; then
  rm -rf "$PGDATA.new"
  initdb --pgdata "$PGDATA.new" --username postgres --no-sync --no-locale --encoding UTF8 --set timezone=UTC \
    --auth-local trust --auth-host scram-sha-256 --set max_connections=40 --set shared_buffers=16MB >/dev/null
  echo "host gitea gitea all scram-sha-256" >>"$PGDATA.new/pg_hba.conf"
  printf '%s\n' "CREATE ROLE gitea LOGIN PASSWORD '$DB_PASSWORD'" "CREATE DATABASE gitea OWNER gitea" |
    postgres --single -F -D "$PGDATA.new" -c exit_on_error=on postgres >/dev/null
  mv "$PGDATA.new" "$PGDATA"
fi
exec postgres -c config_file=/etc/postgres/postgresql.conf
