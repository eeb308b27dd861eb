"""Keeping the app's view in step with the workspace, whoever changes it."""

import threading
from collections.abc import Callable

from rumorscope.app.messages import Checker
from rumorscope.app.queues import Queues
from rumorscope.app.threads import Threads
from rumorscope.app.view import View
from rumorscope.errors import RumorscopeError, log
from rumorscope.sources.labels import deciding
from rumorscope.workspace import intake, labels, results, runs
from rumorscope.workspace.database import Workspace, setting

WATCH_SECONDS = 0.25
RETRY_SECONDS = 10


class Live:
    view: View

    def __init__(self, workspace: Workspace, recount: Callable[[], object]) -> None:
        self.workspace, self._recount = workspace, recount
        self.queues, self.checker = Queues(), Checker(workspace)
        self._error: str | None = None
        self.edition = self._counted = -1
        with workspace.reading() as db:
            has_result = results.counted(db) >= 0
        if not has_result:
            log.info("The workspace has no finished analysis from this version. Making one.")
            with workspace.alone():
                runs.recount(workspace)
        self._load()

    @property
    def status(self) -> dict:
        with self.workspace.reading() as db:
            return {"edition": self.edition, "behind": self._counted < setting(db, "revision"), "error": self._error}

    def catch_up(self) -> None:
        """While `analyze` runs it is left to do the work, and its result is taken up when it comes."""
        with self.workspace.reading() as db:
            is_behind = results.counted(db) < setting(db, "revision")
        if is_behind and not self.workspace.is_busy:
            self._recount()
        self._load()

    def watch(self, stop: threading.Event) -> None:
        while not stop.wait(RETRY_SECONDS if self._error else WATCH_SECONDS):
            try:
                self.catch_up()
                self._error = None
            except RumorscopeError as error:
                self._error = str(error)
            except Exception as error:  # Old figures must never pass for live ones.
                log.exception("The findings could not be brought up to date.")
                self._error = repr(error)

    def _load(self) -> None:
        with self.workspace.reading() as db:
            edition, counted = setting(db, "edition"), results.counted(db)
            if edition == self.edition:
                return
            result, embedded = results.latest(db), results.embedded(db)
            title, narrowing = intake.title(db), results.narrowing(db)
            rejected = deciding(labels.current(labels.log(db))).filter(stance="unrelated")
        is_same = self.edition >= 0 and self.view.threads.are_of(result.posts, embedded)
        threads = self.view.threads if is_same else Threads(result.posts, embedded)
        self.view = View(result, threads, title, narrowing, rejected)
        self.edition, self._counted = edition, counted
