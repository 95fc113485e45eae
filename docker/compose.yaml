name: phylomotif

services:
  neo4j:
    image: neo4j:5.26.30-community
    ports:
      - "127.0.0.1:7474:7474"
      - "127.0.0.1:7687:7687"
    # The image's own NEO4J_AUTH cannot hold a password with a slash.
    entrypoint:
      - tini
      - -g
      - --
      - bash
      - -c
      - >-
        su-exec neo4j:neo4j neo4j-admin dbms set-initial-password -- "$$STUDY_PASSWORD" &&
        exec /startup/docker-entrypoint.sh neo4j
    environment:
      STUDY_PASSWORD: "${NEO4J_PASSWORD:?set NEO4J_PASSWORD to 8 or more characters}"
      NEO4J_server_memory_heap_max__size: 3g
      NEO4J_server_memory_pagecache_size: 2g
      NEO4J_db_tx__log_rotation_retention__policy: keep_none
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_dbms_security_allow__csv__import__from__file__urls: "false"
      NEO4J_internal_dbms_cypher__ip__blocklist: "0.0.0.0/0,::/0"
      NEO4J_dbms_security_http__static__content__security__policy__header: >-
        default-src 'self'; script-src 'self'; img-src 'self' data:;
        style-src 'self' 'unsafe-inline'; font-src 'self'; base-uri 'none'; object-src 'none';
        frame-ancestors 'none';
        connect-src 'self' ws://localhost:* ws://127.0.0.1:* http://localhost:* http://127.0.0.1:*
    volumes:
      - graph:/data
    healthcheck:
      test: ["CMD", "wget", "--quiet", "--spider", "http://localhost:7474"]
      interval: 3s
      retries: 60

  phylomotif:
    profiles: [cli]
    build:
      context: ..
      dockerfile: docker/Dockerfile
    user: "${PHYLOMOTIF_USER:-1000:1000}"
    environment:
      NEO4J_URI: bolt://neo4j:7687
      NEO4J_USERNAME: neo4j
      NEO4J_PASSWORD: "${NEO4J_PASSWORD:?set NEO4J_PASSWORD to 8 or more characters}"
    volumes:
      - "${PHYLOMOTIF_FILES:-${PWD}}:/data"
      - cache:/cache
    depends_on:
      neo4j:
        condition: service_healthy

volumes:
  graph:
  cache:
