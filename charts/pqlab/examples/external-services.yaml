# Your own PostgreSQL and Redis, and images from a private mirror.
#   kubectl create secret generic database --from-literal url=postgresql://user:password@host/pqlab
#   kubectl create secret generic queue --from-literal url=redis://:password@host/0
image:
  repository: lab/pqlab
imageRegistry: mirror.example.org
imagePullSecrets: [mirror]
api:
  replicas: 2
postgresql:
  existingSecret: database
redis:
  existingSecret: queue
