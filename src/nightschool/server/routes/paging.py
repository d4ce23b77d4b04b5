"""Every list comes a page at a time."""

from collections.abc import Callable, Sequence
from typing import Annotated, Generic, NamedTuple, TypeVar

from fastapi import Depends, Query
from pydantic import Field

from nightschool.model.base import Record

T = TypeVar("T")

MAX_LIMIT = 500


class Page(Record, Generic[T]):
    items: list[T]
    next_offset: int | None = Field(description="The `offset` of the next page, if there is one.")


class Window(NamedTuple):
    limit: int
    offset: int

    def read(self, listing: Callable[..., Sequence[T]], **filters: object) -> Page[T]:
        """From a call that pages by itself. One more is asked for, to learn whether another page follows."""
        return self._page(listing(**filters, limit=self.limit + 1, offset=self.offset))

    def cut(self, everything: Sequence[T]) -> Page[T]:
        return self._page(everything[self.offset :])

    def _page(self, rest: Sequence[T]) -> Page[T]:
        more = len(rest) > self.limit
        return Page(items=list(rest[: self.limit]), next_offset=self.offset + self.limit if more else None)


async def _window(
    limit: Annotated[int, Query(ge=1, le=MAX_LIMIT)] = 50, offset: Annotated[int, Query(ge=0)] = 0
) -> Window:
    return Window(limit, offset)


Paging = Annotated[Window, Depends(_window)]
