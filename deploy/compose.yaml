# litwatch with Elasticsearch, whose security and TLS are on. The passwords go in deploy/.env: see docs/deploy.md.
name: litwatch

x-confined: &confined
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local  # rotates

x-litwatch-image: &litwatch-image
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  read_only: true

services:
  litwatch:
    <<: [*confined, *litwatch-image]
    restart: unless-stopped
    init: true
    stop_grace_period: 40s
    depends_on:
      elasticsearch:
        condition: service_healthy
    entrypoint: [sh, /compose/litwatch.sh]
    command: [run, --host, 0.0.0.0, --port, "8420"]
    environment:
      LITWATCH_WEB_PASSWORD: ${LITWATCH_WEB_PASSWORD:?set it in deploy/.env}
      LITWATCH_INDEX_PASSWORD: ${LITWATCH_INDEX_PASSWORD:?set it in deploy/.env}
      LITWATCH_MAIL_PASSWORD: ${LITWATCH_MAIL_PASSWORD:-}
      NCBI_API_KEY: ${NCBI_API_KEY:-}
      TZ: ${TZ:-UTC}
    ports: ["127.0.0.1:8420:8420"]
    networks: [default, index]
    tmpfs: [/tmp]
    volumes:
      - workspace:/data
      - certificate:/certificate:ro
      - ./compose:/compose:ro

  elasticsearch:
    <<: *confined
    image: docker.elastic.co/elasticsearch/elasticsearch:8.19.21
    restart: unless-stopped
    depends_on:
      certificate:
        condition: service_completed_successfully
    command: [bash, /compose/elasticsearch.sh]
    environment:
      LITWATCH_INDEX_PASSWORD: ${LITWATCH_INDEX_PASSWORD:?set it in deploy/.env}
      ES_JAVA_OPTS: -Xms${ELASTICSEARCH_HEAP:-1g} -Xmx${ELASTICSEARCH_HEAP:-1g}
    healthcheck:
      # A refusal shows that the server, its TLS and its security are all up.
      test: curl -s --cacert config/certificate/http.crt https://localhost:9200 | grep -q security_exception
      interval: 10s
      start_period: 3m
    networks: [index]
    volumes:
      - index:/usr/share/elasticsearch/data
      - certificate:/usr/share/elasticsearch/config/certificate:ro
      - key:/usr/share/elasticsearch/config/key:ro
      - ./compose:/compose:ro

  certificate:
    <<: [*confined, *litwatch-image]
    user: "0:0"  # new volumes belong to root
    network_mode: none
    entrypoint: [sh, /compose/certificate.sh, /certificate, /key]
    healthcheck:
      disable: true
    volumes:
      - certificate:/certificate
      - key:/key
      - ./compose:/compose:ro

networks:
  index:
    internal: true

volumes:
  workspace:
  index:
  certificate:
  key:
