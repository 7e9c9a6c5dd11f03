"""Find the metaphors and puns in English text, and say what they mean.

Importing this package registers its configs, Auto classes and pipelines with transformers.
"""

from transformers import AutoConfig, AutoModel, AutoProcessor
from transformers.pipelines import PIPELINE_REGISTRY

from .analysis import Analyzer, analyze
from .core.bundled import pretrained
from .core.errors import CheckpointError, PipelineLoadError
from .metaphor.configuration import BasicBertConfig
from .metaphor.modeling import BasicBertForMetaphorDetection
from .metaphor.pipeline import MetaphorPipeline
from .metaphor.processing import BasicBertProcessor
from .metaphor_senses.configuration import MetaphorSensesConfig
from .metaphor_senses.modeling import MetaphorSensesForInterpretation
from .metaphor_senses.pipeline import MetaphorInterpretationPipeline
from .metaphor_senses.processing import MetaphorSensesProcessor
from .pun.configuration import DannConfig
from .pun.modeling import DannForPunLocation
from .pun.pipeline import PunLocationPipeline
from .pun.processing import DannProcessor
from .pun_senses.configuration import PunGlossConfig
from .pun_senses.modeling import PunGlossForPunInterpretation
from .pun_senses.pipeline import PunInterpretationPipeline
from .pun_senses.processing import PunGlossProcessor

__all__ = [
    "Analyzer",
    "BasicBertConfig",
    "BasicBertForMetaphorDetection",
    "BasicBertProcessor",
    "CheckpointError",
    "DannConfig",
    "DannForPunLocation",
    "DannProcessor",
    "MetaphorInterpretationPipeline",
    "MetaphorPipeline",
    "MetaphorSensesConfig",
    "MetaphorSensesForInterpretation",
    "MetaphorSensesProcessor",
    "PipelineLoadError",
    "PunGlossConfig",
    "PunGlossForPunInterpretation",
    "PunGlossProcessor",
    "PunInterpretationPipeline",
    "PunLocationPipeline",
    "analyze",
    "pretrained",
]

for _model in (
    BasicBertForMetaphorDetection,
    MetaphorSensesForInterpretation,
    DannForPunLocation,
    PunGlossForPunInterpretation,
):
    _config = _model.config_class
    AutoConfig.register(_config.model_type, _config)
    AutoModel.register(_config, _model)
    AutoProcessor.register(_config, _model.processor_class)
    PIPELINE_REGISTRY.register_pipeline(
        _model.pipeline_class.task_name,
        pipeline_class=_model.pipeline_class,
        pt_model=AutoModel,
        default={"model": (pretrained(_config.model_type), None)},
        type="text",
    )
