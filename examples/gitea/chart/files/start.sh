set -eu
settings=$(</etc/gitea/app.ini)
for name in ROOT_URL DB_HOST DB_PASSWORD SESSIONS_URL SECRET_KEY; do
  settings=${settings//@$name@/"${!name}"}
done
echo "$settings" >/data/app.ini
HOME=/data exec gitea --config /data/app.ini "$@"
