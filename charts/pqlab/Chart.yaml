apiVersion: v2
name: pqlab
description: Benchmarks post-quantum cryptography on your own nodes, through Argo Workflows.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.28.0-0"
