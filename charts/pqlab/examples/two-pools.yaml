# Tainted benchmark nodes of two kinds, behind an Ingress, watched by Prometheus.
image:
  repository: registry.example.org/pqlab
poolDefaults:
  tolerations: [{key: pqlab, operator: Exists, effect: NoSchedule}]
pools:
  - name: epyc
    nodeSelector: {pqlab/pool: epyc}
    parallelism: 3
  - name: xeon
    nodeSelector: {pqlab/pool: xeon}
    resources: {cpu: 2, memory: 4Gi}
ingress:
  enabled: true
  host: pqlab.example.org
  tlsSecret: pqlab-tls
networkPolicy:
  enabled: true
serviceMonitor:
  enabled: true
