"""Published models, put together from the blocks of the book."""

from .published import from_pretrained

__all__ = ["from_pretrained"]
