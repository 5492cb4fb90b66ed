{{- $name := include "pqlab.name" . }}
{{- $kept := (lookup "v1" "Secret" .Release.Namespace (printf "%s-secrets" $name)).data | default dict }}
{{- $secrets := dict }}
{{- range list "admin-token" "postgresql-password" "redis-password" }}
{{- $_ := set $secrets . (get $kept . | b64dec | default (randAlphaNum 40)) }}
{{- end }}
{{- $_ := set $secrets "postgresql-url" (printf "postgresql://pqlab:%s@%s-postgresql/postgres" (get $secrets "postgresql-password") $name) }}
{{- $_ := set $secrets "redis-url" (printf "redis://:%s@%s-redis/0" (get $secrets "redis-password") $name) }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "pqlab.metadata" (list . "secrets") | nindent 2 }}
  annotations:
    # The database's volume outlives the release, and would be locked without its password.
    helm.sh/resource-policy: keep
data:
  {{- range $key, $value := $secrets }}
  {{ $key }}: {{ b64enc $value }}
  {{- end }}
