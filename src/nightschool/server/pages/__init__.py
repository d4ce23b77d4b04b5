"""The pages that an owner sees in a browser. Each is a plain form or link, so none needs a script."""

from fastapi import APIRouter

from nightschool.server.pages import activity, goals, graph, impact, improvements, knowledge, memory, settings
from nightschool.server.pages.screen import error_page

__all__ = ["error_page", "router"]

router = APIRouter(include_in_schema=False)
for _section in (improvements, memory, knowledge, graph, goals, impact, activity, settings):
    router.include_router(_section.router)
