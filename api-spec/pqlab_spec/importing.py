"""What an import answers."""

from pydantic import BaseModel, Field

MAX_BYTES = 256 * 2**20
TOO_LARGE = "a file to import may hold at most 256 MB"


class ImportedExperiment(BaseModel):
    id: str
    name: str
    workload: str
    results: int
    added: bool = Field(description="False if it was there already.")
    notes: list[str]


class Imported(BaseModel):
    """A file gives an experiment for each of its workloads, builds and machines."""

    format: str
    experiments: list[ImportedExperiment]
