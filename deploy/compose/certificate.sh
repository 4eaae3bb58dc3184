#!/bin/sh
# Makes Elasticsearch's certificate, unless it has one that lasts another year. Arguments: its folder, and the key's.
set -eu

openssl x509 -checkend 31536000 -noout -in "$1/http.crt" >/dev/null 2>&1 && exit
openssl req -x509 -newkey rsa:3072 -nodes -days 3650 -subj /CN=elasticsearch \
    -addext subjectAltName=DNS:elasticsearch,DNS:localhost -addext keyUsage=digitalSignature,keyEncipherment,keyCertSign \
    -keyout "$2/http.key" -out "$1/http.crt"
chmod 640 "$2/http.key"  # Elasticsearch's user is in group 0
