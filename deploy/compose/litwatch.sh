#!/bin/sh
# Points a new workspace at the Elasticsearch beside it, then runs litwatch with the given arguments.
set -eu

if [ ! -e "$LITWATCH_HOME/litwatch.toml" ]; then
    litwatch init
    cat >>"$LITWATCH_HOME/litwatch.toml" <<TOML

[index]
url = "https://elasticsearch:9200"
username = "litwatch"
ca_file = "/certificate/http.crt"
TOML
fi
exec litwatch "$@"
