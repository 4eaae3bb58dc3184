"""A local HTTP stand-in for E-utilities, PMC's bucket, Europe PMC and NLM's bulk files."""

from tests.standin.faults import FAULTS
from tests.standin.records import Article, Preprint
from tests.standin.server import StandIn

__all__ = ["FAULTS", "Article", "Preprint", "StandIn"]
