{{- $name := include "pqlab.name" . }}
{{- $pools := include "pqlab.pools" . | fromJsonArray }}
# What every Workflow refers to. It is given the ids of each pool's jobs, and makes a pod for each.
apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata: {{- include "pqlab.metadata" (list . "experiment") | nindent 2 }}
spec:
  entrypoint: experiment
  serviceAccountName: {{ $name }}-worker
  {{- include "pqlab.podSecurity" 10001 | nindent 2 }}
  {{- include "pqlab.pullSecrets" . | nindent 2 }}
  # pqlab deletes a Workflow when its experiment ends. This clears up if pqlab is gone.
  ttlStrategy: {secondsAfterCompletion: 3600}
  arguments:
    parameters:
      - name: experiment
      {{- range $pools }}
      - {name: jobs-{{ .name }}, value: "[]"}
      {{- end }}
  templates:
    - name: experiment
      dag:
        failFast: false
        tasks:
          {{- range $pools }}
          - name: pool-{{ .name }}
            templateRef: {name: {{ $name }}-pool-{{ .name }}, template: measure}
            withParam: {{ printf "{{workflow.parameters.jobs-%s}}" .name | quote }}
            arguments:
              parameters:
                - {name: job, value: {{ quote "{{item}}" }}}
                - {name: experiment, value: {{ quote "{{workflow.parameters.experiment}}" }}}
          {{- end }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{- include "pqlab.metadata" (list . "parallelism") | nindent 2 }}
data:
  {{- range $pools }}
  {{ quote .name }}: {{ quote .parallelism }}
  {{- end }}
{{- range $pools }}
{{- $resources := dict "cpu" (toString .resources.cpu) "memory" .resources.memory }}
{{- $backupClaim := "" }}
{{- if .boards.count }}
{{- $_ := set $resources .boards.resource (toString .boards.count) }}
{{- $backupClaim = .boards.backupClaim }}
{{- end }}
---
apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata: {{- include "pqlab.metadata" (list $ (printf "pool-%s" .name)) | nindent 2 }}
spec:
  templates:
    - name: measure
      inputs:
        parameters: [{name: job}, {name: experiment}]
      metadata:
        labels:
          {{- include "pqlab.selector" (list $ "worker") | nindent 10 }}
          pqlab/pool: {{ quote .name }}
          pqlab/experiment: {{ quote "{{inputs.parameters.experiment}}" }}
      synchronization:
        semaphores: [{configMapKeyRef: {name: {{ $name }}-parallelism, key: {{ quote .name }}}}]
      # Argo's default policy does not retry a pod that was deleted.
      retryStrategy: {retryPolicy: Always, limit: {{ quote .retries }}}
      nodeSelector: {{ toJson .nodeSelector }}
      tolerations: {{ toJson .tolerations }}
      {{- if not .shareNodes }}
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              namespaceSelector: {}
              labelSelector:
                matchLabels: {app.kubernetes.io/name: pqlab, app.kubernetes.io/component: worker}
      {{- end }}
      # A pod is Guaranteed only if Argo's own two containers also have equal requests and limits.
      podSpecPatch: |
        enableServiceLinks: false
        {{- if .boards.count }}
        securityContext: {supplementalGroups: [{{ int .boards.group }}]}
        {{- end }}
        {{- range $list, $container := dict "initContainers" "init" "containers" "wait" }}
        {{ $list }}:
          - name: {{ $container }}
            resources:
              requests: {cpu: 200m, memory: 192Mi}
              limits: {cpu: 200m, memory: 192Mi}
            {{- include "pqlab.containerSecurity" false | nindent 12 }}
        {{- end }}
      volumes:
        - {name: tmp, emptyDir: {}}
        {{- with $backupClaim }}
        - {name: backups, persistentVolumeClaim: {claimName: {{ quote . }}}}
        {{- end }}
      container:
        {{- include "pqlab.image" (list $ $.Values.image) | nindent 8 }}
        {{- include "pqlab.containerSecurity" true | nindent 8 }}
        volumeMounts:
          - {name: tmp, mountPath: /tmp}
          {{- if $backupClaim }}
          - {name: backups, mountPath: /backups}
          {{- end }}
        command: [python, -m, pqlab_worker]
        resources: {{ toJson (dict "requests" $resources "limits" $resources) }}
        env:
          - {name: PQLAB_SERVER, value: {{ include "pqlab.url" $ | quote }}}
          - {name: PQLAB_POD_CPUS, value: {{ quote $resources.cpu }}}
          {{- if .boards.count }}
          - {name: PQLAB_PORTS, value: {{ join "," .boards.ports | quote }}}
          - {name: PQLAB_FLASH, value: {{ quote .boards.flash }}}
          - {name: PQLAB_HOME, value: /backups}
          {{- end }}
          - name: PQLAB_TOKEN
            valueFrom:
              secretKeyRef: {name: {{ quote "{{workflow.name}}-{{inputs.parameters.job}}" }}, key: token}
{{- end }}
