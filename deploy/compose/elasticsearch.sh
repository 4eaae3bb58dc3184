#!/bin/bash
# Starts Elasticsearch with TLS and one user, who has rights on litwatch's indexes alone. There is no superuser.
set -eu

echo 'litwatch: {indices: [{names: ["litwatch*"], privileges: [all]}]}' >config/roles.yml
truncate -s 0 config/users config/users_roles
# On standard input, so that the password is in no process's arguments.
printf '%s\n' "$LITWATCH_INDEX_PASSWORD" "$LITWATCH_INDEX_PASSWORD" | bin/elasticsearch-users useradd litwatch -r litwatch

exec bin/elasticsearch -Ediscovery.type=single-node -Etransport.host=127.0.0.1 \
    -Expack.security.enabled=true -Expack.security.autoconfiguration.enabled=false \
    -Expack.security.http.ssl.enabled=true -Expack.security.http.ssl.key=key/http.key \
    -Expack.security.http.ssl.certificate=certificate/http.crt "$@"
