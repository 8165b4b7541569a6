"""Serves `engine.shader.analysis` over the Language Server Protocol."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer
from pygls.uris import from_fs_path
from pygls.workspace import ServerTextPosition

from engine.base.errors import EngineError
from engine.cli.check_shaders import includers, needs_includer
from engine.shader.analysis import Document, Entry
from engine.shader.errors import Diagnostic, Position
from engine.shader.sources import absolute

_PAUSE = 0.15  # seconds without typing before the diagnostics are renewed
_SEVERITIES = {"error": lsp.DiagnosticSeverity.Error, "warning": lsp.DiagnosticSeverity.Warning}


class ShaderServer(LanguageServer):
    def __init__(self, include_dirs: Sequence[Path], language: str | None) -> None:
        super().__init__("emberframe", version("emberframe"))
        self._include_dirs = include_dirs
        self._language = language
        self._pending: asyncio.TimerHandle | None = None
        for event in (lsp.TEXT_DOCUMENT_DID_OPEN, lsp.TEXT_DOCUMENT_DID_CHANGE, lsp.TEXT_DOCUMENT_DID_SAVE):
            self.feature(event)(lambda params: self._changed())
        self.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)(lambda params: self._closed(params.text_document.uri))
        self.feature(lsp.TEXT_DOCUMENT_HOVER)(lambda params: self._hover(params))
        self.feature(lsp.TEXT_DOCUMENT_DEFINITION)(lambda params: self._definition(params))
        options = lsp.CompletionOptions(trigger_characters=["."])
        self.feature(lsp.TEXT_DOCUMENT_COMPLETION, options)(lambda params: self._completion(params))

    # Diagnostics

    def _changed(self) -> None:
        if self._pending:
            self._pending.cancel()
        self._pending = asyncio.get_running_loop().call_later(_PAUSE, self._publish)

    def _closed(self, uri: str) -> None:
        self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, []))
        self._changed()

    def _publish(self) -> None:
        """For every open file, since any of them may include the one that changed."""
        for uri, text in self.workspace.text_documents.items():
            path = Path(text.path)
            found = self._document(path).diagnostics()
            if needs_includer(path, found):
                with suppress(EngineError, OSError, StopIteration):
                    whole = self._document(next(includers(path))).diagnostics()
                    found = [each for each in whole if _is_in(each.position, path)]
            converted = [self._diagnostic(uri, path, each) for each in found if each.severity in _SEVERITIES]
            self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, converted, text.version))

    def _diagnostic(self, uri: str, path: Path, diagnostic: Diagnostic) -> lsp.Diagnostic:
        """One in another file is shown at the `#include` that leads there."""
        shown = next((each for each in (diagnostic, *diagnostic.notes) if _is_in(each.position, path)), None)
        place = "" if shown is diagnostic or not diagnostic.position else f"{diagnostic.position}: "
        related = [
            lsp.DiagnosticRelatedInformation(self._location(each.position, each.width), each.message)
            for each in (diagnostic, *diagnostic.notes)
            if each.position and each is not shown
        ]
        message = "\n".join(
            [place + diagnostic.message, *(each.message for each in diagnostic.notes if not each.position)]
        )
        at = self._location(
            shown.position if shown and shown.position else Position(str(path)), shown.width if shown else 1, uri
        )
        return lsp.Diagnostic(
            at.range, message, _SEVERITIES[diagnostic.severity], source="emberframe", related_information=related
        )

    # Requests

    def _hover(self, params: lsp.HoverParams) -> lsp.Hover | None:
        if not ((entry := self._meaning(params)) and entry.detail):
            return None
        language = self.workspace.get_text_document(params.text_document.uri).language_id or ""
        return lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.Markdown, f"```{language}\n{entry.detail}\n```"))

    def _definition(self, params: lsp.DefinitionParams) -> lsp.Location | None:
        entry = self._meaning(params)
        return self._location(entry.position, len(entry.name)) if entry and entry.position else None

    def _completion(self, params: lsp.CompletionParams) -> list[lsp.CompletionItem]:
        document, line, column = self._place(params)
        return [
            lsp.CompletionItem(each.name, kind=lsp.CompletionItemKind[each.kind.title()], detail=each.detail or None)
            for each in document.completions(line, column)
        ]

    def _meaning(self, params: lsp.HoverParams | lsp.DefinitionParams) -> Entry | None:
        document, line, column = self._place(params)
        return document.meaning(line, column)

    # Places. The protocol counts from 0, and usually in UTF-16 units.

    def _document(self, path: Path) -> Document:
        edited = {absolute(Path(each.path)): each.source for each in self.workspace.text_documents.values()}
        return Document(path, edited, self._include_dirs, self._language)

    def _place(
        self, params: lsp.HoverParams | lsp.DefinitionParams | lsp.CompletionParams
    ) -> tuple[Document, int, int]:
        text = self.workspace.get_text_document(params.text_document.uri)
        at = text.position_from_client_units(params.position)
        return self._document(Path(text.path)), at.line + 1, at.character + 1

    def _location(self, position: Position, width: int, uri: str = "") -> lsp.Location:
        uri = uri or from_fs_path(absolute(Path(position.file))) or ""
        line, column = max(position.line - 1, 0), max(position.column - 1, 0)
        start, end = (lsp.Position(line, column + step) for step in (0, max(width, 1)))
        with suppress(OSError, UnicodeError):  # a file that is not open is read, to count its characters
            text = self.workspace.get_text_document(uri)
            if line < len(text.lines):
                start, end = (
                    text.position_to_client_units(ServerTextPosition(line, each.character)) for each in (start, end)
                )
        return lsp.Location(uri, lsp.Range(start, end))


def _is_in(position: Position | None, path: Path) -> bool:
    return position is not None and absolute(Path(position.file)) == absolute(path)
