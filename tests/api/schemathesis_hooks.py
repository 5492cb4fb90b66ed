import schemathesis
import yaml
from schemathesis.core.media_types import YAML_MEDIA_TYPES


@schemathesis.deserializer(*YAML_MEDIA_TYPES)
def documents(_, response):
    """Its own reader takes a stream of several documents for an error, and stops the run."""
    return list(yaml.safe_load_all(response.content))
