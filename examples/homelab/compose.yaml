name: home
services:
  postgres:
    image: postgres:18
    restart: always
  grafana:
    image: grafana/grafana:12.0.0
    restart: always
    ports: ["3000:3000"]
  jellyfin:
    image: jellyfin/jellyfin:10.10.7
    restart: always
    ports: ["8096:8096"]
