set -eu
if [ ! -d "$PGDATA" ]; then
  rm -rf "$PGDATA.new"
  initdb --pgdata "$PGDATA.new" --no-sync --no-locale --encoding UTF8 --auth-local peer --set timezone=UTC \
    --auth-host scram-sha-256 --set max_connections=40 --set shared_buffers=16MB >/dev/null
  echo "host all shop,analyst all scram-sha-256" >>"$PGDATA.new/pg_hba.conf"
  { printf "CREATE ROLE %s LOGIN PASSWORD '$SHOP_PASSWORD';\n" shop analyst; cat /etc/postgres/schema.sql; } |
    postgres --single -j -F -D "$PGDATA.new" -c exit_on_error=on -c scram_iterations=256 postgres >/dev/null
  mv "$PGDATA.new" "$PGDATA"
fi
exec postgres -c config_file=/etc/postgres/postgresql.conf
