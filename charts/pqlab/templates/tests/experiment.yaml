# `helm test`: a small experiment, all the way through Celery, Argo and a measuring pod.
apiVersion: v1
kind: Pod
metadata:
  {{- include "pqlab.metadata" (list . "test") | nindent 2 }}
  annotations:
    helm.sh/hook: test
spec:
  {{- include "pqlab.pod" (list . 10001) | nindent 2 }}
  automountServiceAccountToken: false
  restartPolicy: Never
  containers:
    - name: test
      {{- include "pqlab.container" . | nindent 6 }}
      command:
        - sh
        - -c
        - "echo '{name: helm test, workload: kem, matrix: {algorithm: ML-KEM-768}, rounds: 5}' | pqlab run -"
      env:
        - {name: PQLAB_SERVER, value: {{ include "pqlab.url" . | quote }}}
        - name: PQLAB_TOKEN
          valueFrom: {secretKeyRef: {name: {{ include "pqlab.adminTokenSecret" . | quote }}, key: admin-token}}
