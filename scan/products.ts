import { nameKey } from './names.ts';

const keys = (names: string) => new Set(names.split(/\s+/).map(nameKey));

/** Stores and helpers that an app brings along. */
const BACKING = `postgres postgis pgvector timescaledb mysql mariadb mongo redis valkey keydb dragonfly memcached elasticsearch
  opensearch meilisearch typesense clickhouse influxdb couchdb cassandra rabbitmq qdrant gotenberg tika zookeeper pgbouncer`;

/** Software that is there only if something runs it. Names that are also plain words are left out. */
const SERVERS = `kafka pulsar redpanda nats activemq mosquitto emqx minio seaweedfs neo4j cockroachdb
  nginx traefik caddy haproxy istio linkerd metallb cloudflared headscale netbird pangolin crowdsec duckdns
  authelia authentik keycloak zitadel lldap openldap kanidm tinyauth pocketid oauth2proxy openbao infisical vaultwarden
  pihole adguard adguardhome unbound technitium powerdns blocky
  prometheus grafana loki alertmanager thanos mimir victoriametrics victorialogs jaeger promtail fluentd fluentbit graylog kibana
  logstash telegraf netdata zabbix librenms uptimekuma gatus beszel dozzle ntfy gotify glances scrutiny pyroscope
  longhorn openebs velero volsync kyverno falco kured argocd portainer watchtower diun dockge komodo
  gitea forgejo jenkins woodpecker sonarqube n8n nodered airflow backstage netbox
  nextcloud owncloud seafile syncthing immich photoprism paperless paperlessngx bookstack wikijs vikunja mealie tandoor grocy
  freshrss miniflux wallabag linkding linkwarden karakeep searxng homarr heimdall dashy filebrowser duplicati
  jellyfin plex emby navidrome audiobookshelf kavita komga calibreweb tautulli overseerr jellyseerr ombi
  sonarr radarr lidarr readarr prowlarr bazarr jackett recyclarr flaresolverr qbittorrent sabnzbd nzbget tdarr
  homeassistant zigbee2mqtt esphome frigate scrypted ollama openwebui litellm librechat mastodon wordpress guacamole
  trino superset metabase jupyterhub mlflow rustfs argoworkflows tekton umami matomo searx hedgedoc etherpad mattermost
  synapse rallly peertube gotosocial invidious tubearchivist metube romm kometa autobrr unpackerr maintainerr wizarr gluetun
  changedetection healthchecks speedtesttracker smokeping stirlingpdf excalidraw fireflyiii actualbudget homebox octoprint
  solr milvus weaviate chromadb scylladb questdb rethinkdb arangodb surrealdb vernemq nsq zipkin signoz icinga nagios checkmk
  wazuh suricata gogs rundeck kopia urbackup dokuwiki mediawiki trilium joplin radicale baikal mailcow mailu roundcube jitsi
  openhab domoticz homebridge zoneminder photoview lychee piwigo airsonic funkwhale readeck shiori kanboard planka`;

const backing = keys(BACKING);
export const isBacking = (key: string) => backing.has(key);
export const PRODUCTS = new Set([...backing, ...keys(SERVERS)]);

const sidecars = keys('nginx caddy traefik haproxy cloudflared oauth2proxy gluetun watchtower');
/** Beside an app, it only leads there or keeps it going. */
export const isSidecar = (key: string) => sidecars.has(key);

/** Products that are put in each other's place, often under the old name. */
const RIVALS = [
  'redis valkey keydb dragonfly',
  'mysql mariadb',
  'elasticsearch opensearch',
  'gitea forgejo',
  'kafka redpanda',
  'mongo ferretdb',
  'overseerr jellyseerr seerr',
].map(keys);

export const rivalsOf = (key: string) =>
  [...(RIVALS.find((group) => group.has(key)) ?? [])].filter((each) => each !== key);

/** What a chart, an image or a distribution brings under another name. */
const BUNDLES: [bringers: Set<string>, brought: Set<string>][] = [
  [keys('kubeprometheusstack victoriametricsk8sstack lokistack'), keys('prometheus grafana alertmanager promtail')],
  [keys('k3s'), keys('traefik')],
  [keys('cnpg cloudnativepg postgis pgvector timescaledb supabase'), keys('postgres')],
  [keys('swag npm openresty'), keys('nginx')],
  [keys('strimzi'), keys('kafka')],
  [keys('cloudflaretunnel'), keys('cloudflared')],
  [keys('hass haos'), keys('homeassistant')],
  [keys('newt'), keys('pangolin')],
  [keys('adguard'), keys('adguardhome')],
  [keys('paperless'), keys('paperlessngx')],
  [keys('kuma'), keys('uptimekuma')],
  [keys('argo argoproj'), keys('argocd')],
];

/** The names that show a product to be there. */
export const signsOf = (key: string) => [
  key,
  ...BUNDLES.flatMap(([bringers, brought]) => (brought.has(key) ? [...bringers] : [])),
];
