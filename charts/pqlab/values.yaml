image:
  # Required. Build the Dockerfile and push the image where your nodes can pull it.
  repository: ""
  # Defaults to the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
# Replaces the registry of every image, for a mirror.
imageRegistry: ""
# Names of Secrets.
imagePullSecrets: []

# Kinds of machine that experiments name in `targets`. The first is the default target.
# Each may set any key of poolDefaults.
pools:
  - name: default

poolDefaults:
  nodeSelector: {}
  tolerations: []
  # Both the request and the limit, which makes the pods Guaranteed. CPUs are whole.
  resources: {cpu: 1, memory: 1Gi}
  # Pods that may measure at once. An experiment's rounds are split into as many jobs.
  parallelism: 1
  # Two measuring pods on one node disturb each other.
  shareNodes: false
  # Further pods for a job whose pod fails or is deleted.
  retries: 3
  # ESP32 boards that a device plugin gives to the pods. See docs/boards.md.
  boards:
    # Of the resource, for each pod. 0 is a pool without boards.
    count: 0
    # What the plugin calls them, and where they appear in the pod.
    resource: squat.ai/serial
    ports: [/dev/ttyUSB*, /dev/ttyACM*]
    # The group that owns those device files: dialout on Debian.
    group: 20
    # Lets the pods write firmware. The old flash is saved to backupClaim first.
    flash: false
    # The name of a PersistentVolumeClaim.
    backupClaim: ""

argo:
  # Turn this off to render without a cluster.
  checkCRDs: true

api:
  replicas: 1
  resources:
    requests: {cpu: 100m, memory: 256Mi}
    limits: {memory: 2Gi}
tasks:
  resources:
    requests: {cpu: 50m, memory: 256Mi}
    limits: {memory: 2Gi}
beat:
  resources:
    requests: {cpu: 10m, memory: 160Mi}
    limits: {memory: 512Mi}

# Where everything but the measuring pods runs. Keep it off the benchmark nodes.
nodeSelector: {}
tolerations: []

# A Secret whose key `admin-token` is the first admin's token. Generated if this is empty.
adminTokenSecret: ""

postgresql:
  # A Secret whose key `url` is postgresql://user:password@host/database.
  # With one, the chart runs no PostgreSQL.
  existingSecret: ""
  image: {repository: docker.io/library/postgres, tag: "18"}
  storage: {size: 8Gi, className: ""}
  resources:
    requests: {cpu: 100m, memory: 256Mi}
    limits: {memory: 1Gi}

redis:
  # A Secret whose key `url` is redis://:password@host/0. With one, the chart runs no Redis.
  existingSecret: ""
  image: {repository: docker.io/library/redis, tag: "8"}
  resources:
    requests: {cpu: 20m, memory: 32Mi}
    limits: {memory: 256Mi}

service:
  type: ClusterIP
  port: 80

ingress:
  enabled: false
  host: ""
  className: ""
  # A Secret with the host's certificate. Tokens travel in the clear without one.
  tlsSecret: ""
  annotations: {}

networkPolicy:
  enabled: false
  # Peers that may reach the API besides the chart's own pods. Empty lets in everyone.
  apiFrom: []

serviceMonitor:
  enabled: false
  labels: {}
