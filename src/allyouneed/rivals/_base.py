"""What the baselines' decoders keep between calls."""

from torch import Tensor, nn


class Cache(dict[nn.Module, Tensor]):
    """What each module keeps of the target so far: a row per hypothesis."""

    def select(self, rows: Tensor) -> None:
        for module, kept in self.items():
            self[module] = kept.index_select(0, rows)


class State:
    """What a decoder keeps of the source, and of the target so far."""

    def __init__(self, *source: Tensor) -> None:
        self.source = source  # each with a row per sentence
        self.cache = Cache()
        self.length = 0  # target tokens read

    def select_rows(self, rows: Tensor) -> None:
        self.cache.select(rows)

    def select_sentences(self, sentences: Tensor) -> None:
        self.source = tuple(part[sentences] for part in self.source)
