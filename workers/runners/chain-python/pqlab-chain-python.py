"""The Python runner of the `chain` workload. Its package is installed beside this file."""

import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).parent))  # not there already under PYTHONSAFEPATH
    from pqlab_chain.protocol import serve

    serve()
