"""What the API takes."""

from typing import Annotated, Literal

from fastapi import Depends, Query, Request
from pydantic import BaseModel, Field, StringConstraints

from rumorscope.app.live import Live
from rumorscope.app.queues import Queue
from rumorscope.schema import DETAILED_METHODS, NO_METHOD, STANCES, VERDICTS


async def _live(request: Request) -> Live:
    return request.app.state.live


async def _content(request: Request) -> bytes:
    return await request.body()


App = Annotated[Live, Depends(_live)]
Content = Annotated[bytes, Depends(_content)]
Page = Annotated[int, Query(ge=1, le=10**7)]
Id = Annotated[str, StringConstraints(min_length=1, max_length=2000)]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=60)]
Wording = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]


class Body(BaseModel, extra="forbid"):
    """A misspelt field is refused, not ignored."""


class Turn(Body):
    queue: Queue
    reviewer: Name
    skip: tuple[Id, Id] | None = Field(None, description="The post_id and claim_id of an item to leave to others.")
    again: tuple[Id, Id] | None = Field(None, description="Those of an item to have back, after an undo.")


class Label(Body):
    post_id: Id
    claim_id: Id | None
    reviewer: Name
    stance: Literal[*STANCES] | None = Field(None, description="With none, it only confirms the match.")  # type: ignore[valid-type]
    method: Literal[*DETAILED_METHODS, "combination", NO_METHOD] | None = None  # type: ignore[valid-type]
    review_mode: Literal["sample", "priority", "second", "correction", "settled"] = Field(
        "correction", description="What the queue gave with the item. A settled label overrules all others of it."
    )


class Undo(Body):
    reviewer: Name
    id: int | None = Field(None, ge=1, le=2**53, description="A label's id. By default the reviewer's last.")


class NewClaim(Body):
    claim: Wording | None = Field(None, description="One sentence that asserts it. By default the narrative's.")
    narrative_id: Id | None = None
    verdict: Literal[*VERDICTS] = "unverified"  # type: ignore[valid-type]


class ClaimEdit(Body):
    id: Id
    claim: Wording | None = None
    verdict: Literal[*VERDICTS] | None = None  # type: ignore[valid-type]
    removed: bool | None = Field(None, description="A removed claim keeps its labels, and can be brought back.")


class Message(Body):
    text: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=20_000)]
