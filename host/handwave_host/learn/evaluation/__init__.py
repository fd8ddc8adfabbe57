"""How well a table will do on takes that it has not seen, and what would make it better."""

from handwave_host.learn.evaluation.results import Evaluation
from handwave_host.learn.evaluation.suspects import Suspect
from handwave_host.learn.evaluation.trials import Trials, evaluate

__all__ = ["Evaluation", "Suspect", "Trials", "evaluate"]
