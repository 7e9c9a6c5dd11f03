"""Find the metaphors and puns in English text, and say what they mean.

Importing this package registers its configs, Auto classes and pipelines with transformers.
"""

from transformers import AutoConfig, AutoModel, AutoProcessor
from transformers.pipelines import PIPELINE_REGISTRY

from .analysis import Analyzer, analyze
from .bundled import pretrained
from .configuration_basicbert import BasicBertConfig
from .configuration_dann import DannConfig
from .configuration_pun_gloss import PunGlossConfig
from .errors import CheckpointError, PipelineLoadError
from .modeling_basicbert import BasicBertForMetaphorDetection
from .modeling_dann import DannForPunLocation
from .modeling_pun_gloss import PunGlossForPunInterpretation
from .pipeline_metaphor import MetaphorPipeline
from .pipeline_pun_interpretation import PunInterpretationPipeline
from .pipeline_pun_location import PunLocationPipeline
from .processing_basicbert import BasicBertProcessor
from .processing_dann import DannProcessor
from .processing_pun_gloss import PunGlossProcessor

__all__ = [
    "Analyzer",
    "BasicBertConfig",
    "BasicBertForMetaphorDetection",
    "BasicBertProcessor",
    "CheckpointError",
    "DannConfig",
    "DannForPunLocation",
    "DannProcessor",
    "MetaphorPipeline",
    "PipelineLoadError",
    "PunGlossConfig",
    "PunGlossForPunInterpretation",
    "PunGlossProcessor",
    "PunInterpretationPipeline",
    "PunLocationPipeline",
    "analyze",
    "pretrained",
]

for _model in (BasicBertForMetaphorDetection, DannForPunLocation, PunGlossForPunInterpretation):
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
