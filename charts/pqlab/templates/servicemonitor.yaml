{{- if .Values.serviceMonitor.enabled }}
{{- $metadata := include "pqlab.metadata" (list . "api") | fromYaml }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {{- merge $metadata (dict "labels" .Values.serviceMonitor.labels) | toYaml | nindent 2 }}
spec:
  selector:
    matchLabels: {{- include "pqlab.selector" (list . "api") | nindent 6 }}
  endpoints: [{port: http, path: /metrics}]
{{- end }}
