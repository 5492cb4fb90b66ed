"""The Python runner of the `chain` workload. Its package is installed beside this file."""

from pqlab_chain.protocol import serve

serve()
