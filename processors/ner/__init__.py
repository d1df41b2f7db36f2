"""Models that find names in Chinese text, behind one interface."""

from ...schemas.ner import ModelSettings
from .tagged import Tagged, Word
from .tagger import Model, Tagger

__all__ = ["Tagged", "Tagger", "Word", "load_tagger"]


def load_tagger(settings: ModelSettings) -> Tagger:
    """A tagger that has passed its probe. May fetch weights. Raises `ModelError`."""
    tagger = Tagger(_load_model(settings), settings.batch_characters, settings.cache_segments)
    tagger.probe()
    return tagger


def _load_model(settings: ModelSettings) -> Model:
    # Imported late: every command imports this package, and few need a model.
    if settings.backend == "paddle":
        from .paddle import PaddleModel

        return PaddleModel(settings)
    from .lac.model import LacModel

    return LacModel(settings)
