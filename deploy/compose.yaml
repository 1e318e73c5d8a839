# The server, Caddy for automatic TLS, and the SSH gateway. In this folder:
#
#   echo DOMAIN=race.example.com > .env
#   docker compose up -d --build
name: solrace

x-confined: &confined
  restart: unless-stopped
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: {driver: local} # Rotates, unlike the default.

x-build: &build
  context: ..
  dockerfile: deploy/Dockerfile

services:
  server:
    <<: *confined
    build: *build
    command: [serve, --config, /etc/solrace/solrace.toml]
    environment:
      SOLRACE_TRUSTED_PROXIES: &inside 172.30.76.0/24
      SOLRACE_SSH_COMMAND: ssh -t -p 2222 ${DOMAIN}
    volumes:
      - server:/data
      - ./solrace.toml:/etc/solrace/solrace.toml:ro
    # No published port: only the two below can reach it.
    networks: [inside]
    ulimits:
      nofile: 65536

  caddy:
    <<: *confined
    image: caddy:2
    cap_add: [NET_BIND_SERVICE]
    environment:
      DOMAIN: ${DOMAIN:?put DOMAIN=your.host.name in deploy/.env}
      UPSTREAM: server:7654
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
      - caddy:/config
    ports: ["80:80", "443:443", "443:443/udp"]
    networks: [inside, outside]
    ulimits:
      nofile: 65536

  ssh:
    <<: *confined
    build: *build
    command:
      - ssh
      - --server=ws://server:7654
      - --public-url=https://${DOMAIN}
      - --host=0.0.0.0
      - --data=/data
    healthcheck: {disable: true} # The image's own asks a server.
    volumes: [ssh:/data]
    ports: ["0.0.0.0:2222:2222"] # The gateway listens on IPv4, and ssh falls back to that.
    networks: [inside, outside]
    depends_on: [server]
    mem_limit: 1g

networks:
  inside:
    internal: true
    ipam:
      config: [{subnet: *inside}]
  outside:
    # Or Docker relays IPv6 itself, and all those players share one address's limits and bans.
    enable_ipv6: true
    ipam:
      config: [{subnet: "fd5a:1c3e:7654::/64"}]

volumes:
  server:
  ssh:
  certificates:
  caddy:
