"""Drives `emberframe shader lsp` through pygls's client, as an editor would."""

import asyncio
import sys

from lsprotocol import types as lsp
from pygls.lsp.client import LanguageClient


class Editor(LanguageClient):
    def __init__(self):
        super().__init__("editor", "1")
        self.published = asyncio.Queue()
        self.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: self.published.put_nowait(params))

    def open(self, path, text):
        item = lsp.TextDocumentItem(path.as_uri(), path.suffix[1:], 1, text)
        self.text_document_did_open(lsp.DidOpenTextDocumentParams(item))

    def type(self, path, text):
        name = lsp.VersionedTextDocumentIdentifier(2, path.as_uri())
        change = lsp.TextDocumentContentChangeWholeDocument(text)
        self.text_document_did_change(lsp.DidChangeTextDocumentParams(name, [change]))

    async def diagnostics(self, *paths):
        """The next round of them, for these files, which are all that are open."""
        found = {each.uri: each.diagnostics for each in [await self.published.get() for _ in paths]}
        return [
            [(each.range.start.line, each.range.start.character, each.message) for each in found[path.as_uri()]]
            for path in paths
        ]


async def session(folder):
    main, header, toy = folder / "main.hlsl", folder / "light.hlsli", folder / "toy.glsl"
    header.write_text("// Lighting\nfloat3 Glow(float k) { return k * gain; }")
    text = 'float gain;\r\n#include "light.hlsli"\r\nfloat4 main() : SV_Target { /* 🔥 */ return Glow(gian).rgbr; }'
    main.write_text(text.replace("gian", "gain"), encoding="utf-8")
    editor = Editor()
    await editor.start_io(sys.executable, "-c", "import engine.cli as c; exit(c.main())", "shader", "lsp", "--stdio")
    try:
        await editor.initialize_async(lsp.InitializeParams(lsp.ClientCapabilities()))
        editor.initialized(lsp.InitializedParams())

        editor.open(main, text)
        assert await editor.diagnostics(main) == [[(2, 49, "unknown name 'gian'; did you mean 'gain'?")]]
        editor.type(main, text.replace("gian", "gain"))
        assert await editor.diagnostics(main) == [[]]

        at_glow = lsp.TextDocumentIdentifier(main.as_uri()), lsp.Position(2, 45)
        hover = await editor.text_document_hover_async(lsp.HoverParams(*at_glow))
        assert hover.contents.value == "```hlsl\nfloat3 Glow(float k)\n```"
        place = await editor.text_document_definition_async(lsp.DefinitionParams(*at_glow))
        assert (place.uri, place.range.start) == (header.as_uri(), lsp.Position(1, 7))

        editor.open(header, header.read_text())  # it uses a name of the file that includes it
        assert await editor.diagnostics(main, header) == [[], []]
        editor.type(header, "float3 Glow(float k) { return oops; }")  # not saved
        assert await editor.diagnostics(main, header) == [
            [(1, 9, f"{header}:1:31: unknown name 'oops'")],
            [(0, 30, "unknown name 'oops'")],
        ]

        editor.open(toy, "void mainImage(out vec4 c, vec2 at) {\n    c = at.")
        at_end = lsp.TextDocumentIdentifier(toy.as_uri()), lsp.Position(1, 11)
        items = await editor.text_document_completion_async(lsp.CompletionParams(*at_end))
        assert {each.label: each.detail for each in items}["xy"] == "vec2 xy"
    finally:
        await editor.shutdown_async(None)
        editor.exit(None)
        await editor.stop()


def test_an_editing_session(tmp_path):
    asyncio.run(asyncio.wait_for(session(tmp_path), 60))
