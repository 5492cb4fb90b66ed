{{- if .Values.ingress.enabled }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "pqlab.metadata" (list . "api") | nindent 2 }}
  annotations: {{ toJson .Values.ingress.annotations }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with .Values.ingress.tlsSecret }}
  tls: [{hosts: [{{ quote $.Values.ingress.host }}], secretName: {{ quote . }}}]
  {{- end }}
  rules:
    - host: {{ quote .Values.ingress.host }}
      http:
        paths:
          # Not the probes and metrics, which need no token.
          {{- range $path, $type := dict "/" "Exact" "/api" "Prefix" "/ui" "Prefix" }}
          - path: {{ $path }}
            pathType: {{ $type }}
            backend: {service: {name: {{ include "pqlab.name" $ }}-api, port: {name: http}}}
          {{- end }}
{{- end }}
