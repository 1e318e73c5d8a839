# PostgreSQL, two servers and Caddy. In this folder:
#
#   echo DOMAIN=race.example.com > .env
#   echo PASSWORD=$(openssl rand -hex 16) >> .env
#   docker compose up -d --build
name: solrace-cluster

x-confined: &confined
  restart: unless-stopped
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: {driver: local} # Rotates, unlike the default.
  ulimits:
    nofile: 65536

x-server: &server
  <<: *confined
  build:
    context: ../..
    dockerfile: deploy/Dockerfile
  command: [serve, --config, /etc/solrace/solrace.toml]
  # No port is published. They go outside only to post to webhooks.
  networks: [inside, outside]
  depends_on:
    database: {condition: service_healthy}

x-settings: &settings
  SOLRACE_DATABASE: postgresql://solrace:${PASSWORD:?put PASSWORD=... in .env}@database/solrace
  SOLRACE_TRUSTED_PROXIES: 172.30.77.0/24,172.30.78.0/24,fd5a:1c3e:7655::/64

services:
  database:
    image: postgres:17
    restart: unless-stopped
    logging: {driver: local}
    environment:
      POSTGRES_USER: solrace
      POSTGRES_PASSWORD: ${PASSWORD}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=solrace]
      interval: 2s
      start_period: 30s
    networks: [inside]

  first:
    <<: *server
    volumes:
      - first:/data
      - ../solrace.toml:/etc/solrace/solrace.toml:ro
    environment:
      <<: *settings
      SOLRACE_NODE_URL: wss://${DOMAIN}/node/7654

  second:
    <<: *server
    volumes:
      - second:/data
      - ../solrace.toml:/etc/solrace/solrace.toml:ro
    environment:
      <<: *settings
      SOLRACE_NODE_URL: wss://${DOMAIN}/node/7655

  caddy:
    <<: *confined
    image: caddy:2
    cap_add: [NET_BIND_SERVICE]
    environment:
      DOMAIN: ${DOMAIN:?put DOMAIN=your.host.name in .env}
      FIRST: first:7654
      SECOND: second:7654
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
      - caddy:/config
    ports: ["80:80", "443:443", "443:443/udp"]
    networks:
      inside:
        aliases: ["${DOMAIN}"] # So that a relay between the servers stays on this network.
      outside:

networks:
  inside:
    internal: true
    ipam:
      config: [{subnet: 172.30.77.0/24}]
  outside:
    # Or Docker relays IPv6 itself, and all those players share one address's limits and bans.
    enable_ipv6: true
    ipam:
      config: [{subnet: 172.30.78.0/24}, {subnet: "fd5a:1c3e:7655::/64"}]

volumes:
  database:
  first:
  second:
  certificates:
  caddy:
