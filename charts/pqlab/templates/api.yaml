apiVersion: apps/v1
kind: Deployment
metadata: {{- include "pqlab.metadata" (list . "api") | nindent 2 }}
spec:
  replicas: {{ .Values.api.replicas }}
  selector:
    matchLabels: {{- include "pqlab.selector" (list . "api") | nindent 6 }}
  template:
    metadata:
      labels: {{- include "pqlab.selector" (list . "api") | nindent 8 }}
    spec:
      {{- include "pqlab.pod" (list . 10001) | nindent 6 }}
      automountServiceAccountToken: false
      {{- include "pqlab.migrate" . | nindent 6 }}
      containers:
        - name: api
          {{- include "pqlab.container" . | nindent 10 }}
          args: [serve, --host, 0.0.0.0, --no-migrate]
          env:
            {{- include "pqlab.environment" . | nindent 12 }}
            - name: PQLAB_ADMIN_TOKEN
              valueFrom: {secretKeyRef: {name: {{ include "pqlab.adminTokenSecret" . | quote }}, key: admin-token}}
          ports: [{name: http, containerPort: 8000}]
          resources: {{ toJson .Values.api.resources }}
          startupProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 180
          # Not /readyz: without its database the API should answer 503, not leave the Service.
          readinessProbe: &alive
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 10
            failureThreshold: 6
          livenessProbe: *alive
---
apiVersion: v1
kind: Service
metadata: {{- include "pqlab.metadata" (list . "api") | nindent 2 }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "pqlab.selector" (list . "api") | nindent 4 }}
  ports: [{name: http, port: {{ .Values.service.port }}, targetPort: http}]
