{{- define "pqlab.name" -}}
{{- $name := ternary .Release.Name (printf "%s-pqlab" .Release.Name) (contains "pqlab" .Release.Name) -}}
{{- $name | trunc 40 | trimSuffix "-" -}}
{{- end }}

{{/* These take (list $ COMPONENT). */}}
{{- define "pqlab.selector" -}}
app.kubernetes.io/name: pqlab
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "pqlab.metadata" -}}
name: {{ include "pqlab.name" (first .) }}-{{ last . }}
labels:
  {{- include "pqlab.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ (first .).Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ (first .).Release.Service }}
{{- end }}

{{/* Takes (list $ IMAGE). A first step with a dot or a port is a registry, as Docker reads it. */}}
{{- define "pqlab.image" -}}
{{- $root := first . }}{{ $image := last . }}{{ $repository := $image.repository -}}
{{- with $root.Values.imageRegistry -}}
{{- $repository = printf "%s/%s" (trimSuffix "/" .) (regexReplaceAll "^([^/]*[.:][^/]*|localhost)/" $repository "") -}}
{{- end -}}
image: {{ printf "%s:%s" $repository ($image.tag | default $root.Chart.AppVersion | toString) | quote }}
imagePullPolicy: {{ $image.pullPolicy | default "IfNotPresent" }}
{{- end }}

{{/* What the `restricted` Pod Security level asks of a pod, for this user id, and of a container. */}}
{{- define "pqlab.podSecurity" -}}
securityContext:
  runAsNonRoot: true
  runAsUser: {{ . }}
  runAsGroup: {{ . }}
  fsGroup: {{ . }}
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
{{- end }}

{{- define "pqlab.containerSecurity" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: {{ . }}
  capabilities: {drop: [ALL]}
{{- end }}

{{- define "pqlab.pullSecrets" -}}
imagePullSecrets: [{{ range .Values.imagePullSecrets }}{name: {{ quote . }}}, {{ end }}]
{{- end }}

{{/* The top of every pod that does not measure. Takes (list $ USER). */}}
{{- define "pqlab.pod" -}}
{{- $root := first . -}}
{{ include "pqlab.podSecurity" (last .) }}
{{ include "pqlab.pullSecrets" $root }}
nodeSelector: {{ toJson $root.Values.nodeSelector }}
tolerations: {{ toJson $root.Values.tolerations }}
# Kubernetes would add variables that start with PQLAB_ for a release of that name.
enableServiceLinks: false
volumes: [{name: tmp, emptyDir: {}}]
{{- end }}

{{/* A container of the pqlab image. */}}
{{- define "pqlab.container" -}}
{{ include "pqlab.image" (list . .Values.image) }}
{{ include "pqlab.containerSecurity" true }}
volumeMounts: [{name: tmp, mountPath: /tmp}]
{{- end }}

{{- define "pqlab.url" -}}
http://{{ include "pqlab.name" . }}-api:{{ .Values.service.port }}
{{- end }}

{{- define "pqlab.adminTokenSecret" -}}
{{ .Values.adminTokenSecret | default (printf "%s-secrets" (include "pqlab.name" .)) }}
{{- end }}

{{/* Takes (list $ SERVICE), where the service is postgresql or redis. */}}
{{- define "pqlab.urlOf" -}}
{{- $root := first . }}{{ $own := printf "%s-secrets" (include "pqlab.name" $root) -}}
{{- $existing := (get $root.Values (last .)).existingSecret -}}
valueFrom: {secretKeyRef: {name: {{ $existing | default $own | quote }}, key: {{ $existing | empty | ternary (printf "%s-url" (last .)) "url" }}}}
{{- end }}

{{/* The pools with their defaults filled in, as a JSON list. */}}
{{- define "pqlab.pools" -}}
{{- $pools := list -}}
{{- range .Values.pools -}}
{{- $pools = append $pools (mergeOverwrite (deepCopy $.Values.poolDefaults) .) -}}
{{- end -}}
{{ toJson $pools }}
{{- end }}

{{- define "pqlab.environment" -}}
{{- /* Written out by hand because toJson sorts keys, and the first pool is the default. */ -}}
{{- $pools := list -}}
{{- range include "pqlab.pools" . | fromJsonArray -}}
{{- $pools = append $pools (printf "%q: {\"parallelism\": %v}" .name .parallelism) -}}
{{- end -}}
- name: PQLAB_DATABASE_URL
  {{ include "pqlab.urlOf" (list . "postgresql") }}
- name: PQLAB_REDIS_URL
  {{ include "pqlab.urlOf" (list . "redis") }}
- {name: PQLAB_LAUNCHER, value: argo}
- {name: PQLAB_ARGO_NAMESPACE, value: {{ .Release.Namespace | quote }}}
- {name: PQLAB_ARGO_TEMPLATE, value: {{ include "pqlab.name" . }}-experiment}
- {name: PQLAB_POOLS, value: {{ printf "{%s}" (join ", " $pools) | quote }}}
{{- end }}

{{/* Waits for the database here, since Kubernetes would back off for minutes. */}}
{{- define "pqlab.migrate" -}}
initContainers:
  - name: migrate
    {{- include "pqlab.container" . | nindent 4 }}
    command: [sh, -c, "trap exit TERM; until pqlab migrate; do sleep 2; done"]
    env: {{- include "pqlab.environment" . | nindent 6 }}
    resources: {{ toJson .Values.tasks.resources }}
{{- end }}
