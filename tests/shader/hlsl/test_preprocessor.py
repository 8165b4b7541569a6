import codecs

import pytest

from engine import shader
from engine.shader.hlsl.lexer import Source
from engine.shader.hlsl.preprocessor import preprocess
from engine.shader.hlsl.report import Report
from engine.shader.sources import SourceFiles


def expanded(text, name="main.hlsl", folders=(), **defines):
    tokens = preprocess(Source(str(name), text), defines, SourceFiles(folders), Report()).tokens
    return " ".join(token.text for token in tokens)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("#define A B + 1\n#define B 2\nA", "2 + 1"),
        ("#define A A + 1\nA", "A + 1"),
        ("#define A B\n#define B A\nA B", "A B"),
        ("#define F(x) [x]\nF((1, 2)) F() F", "[ ( 1 , 2 ) ] [ ] F"),
        ("#define F (x) x\nF", "( x ) x"),
        ("#define F(x) x * G\n#define G(x) F(x)\nF(2)(9)", "2 * 9 * G"),
        ("#define F(x) x\n#define A F(A)\nF(A)", "A"),
        ("#define N 3\n#define CAT(a, b) a##b\n#define XCAT(a, b) CAT(a, b)\nCAT(t, N) XCAT(t, N)", "tN t3"),
        ("#define CAT(a, b, c) x a##b##c\nCAT(, , z) CAT(p, , ) CAT(p q, r, s t)", "x z x p x p qrs t"),
        ("#define FIELD(name) input.##name\nFIELD(uv)", "input . uv"),
        ('#define TEXT(x) #x\nTEXT(a  +b "c")', '"a +b \\"c\\""'),
        ("#define LIST(first, ...) first {__VA_ARGS__}\nLIST(1, 2, 3) LIST(4)", "1 { 2 , 3 } 4 { }"),
        ("#define LONG 1 + \\\n 2\nLO\\\nNG", "1 + 2"),
        ("#define A 1 /* two\nlines */ + 2 // three\nA", "1 + 2"),
        ("#define A 1\nA\n#undef A\nA", "1 A"),
        ("#define F(a, b) a b\nF(1,\n#if 0\n2\n#else\n3\n#endif\n)", "1 3"),
        ("\n\n__LINE__ __FILE__ __COUNTER__ __COUNTER__", '3 "main.hlsl" 0 1'),
        ("#if 0\nit's not \" code @\n#if 1\n#bad\n#endif\n#elif 1\nb\n#elif 1 / 0\nc\n#else\nd\n#endif", "b"),
        ("#\n# pragma warning(disable: 3571)\na", "a"),
    ],
)
def test_expansion(text, expected):
    assert expanded(text) == expected


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        ("defined(TWO) && defined TWO && !defined(THREE)", True),
        ("TWO * 3 + 1 == 7", True),
        ("UNDEFINED", False),
        ("-7 / 2 == -3 && -7 % 2 == -1", True),
        ("1 << 4 == 0x10 && 010 == 8 && 'A' == 65", True),
        ("0 && 1 / 0", False),
        ("TWO > 2 ? 1 / 0 : ~0", True),
        ("1 | 2 ^ 3 & 4 < 5", True),
    ],
)
def test_conditions(condition, holds):
    assert expanded(f"#if {condition}\nyes\n#endif", TWO="2") == "yes" * holds


def test_an_include_written_for_windows_is_found(tmp_path):
    (tmp_path / "common").mkdir()
    (tmp_path / "common" / "lights.hlsli").write_text('#include "..\\Top.HLSLI"\nlights')
    (tmp_path / "top.hlsli").write_text("top")
    assert expanded('#include "Common\\Lights.hlsli"', tmp_path / "main.hlsl") == "top lights"


def test_includes_look_beside_each_includer_before_the_folders(tmp_path):
    for name, text in {"game/a.h": "game_a", "lib/a.h": "lib_a", "lib/b.h": '#include "c.h"', "game/c.h": "c"}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    text = '#define B "b.h"\n#include <a.h>\n#include B'
    assert expanded(text, tmp_path / "game" / "main.hlsl", [tmp_path / "lib"]) == "game_a c"


def test_pragma_once_ends_a_cycle(tmp_path):
    (tmp_path / "a.h").write_text('#pragma once\n#include "a.h"\na')
    assert expanded('#include "a.h"\n#include "A.h"', tmp_path / "main.hlsl") == "a"


@pytest.mark.parametrize(
    "encode",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
        lambda text: text.encode("cp949"),
        lambda text: text.replace("\n", "\r\n").encode() + b"\x1a",
    ],
)
def test_however_a_file_is_saved_it_compiles_the_same(tmp_path, encode):
    text = "// 빛의 색을 계산한다\n#define RED \\\n  1\nfloat4 main() : SV_Target { return RED; }\n"
    path = tmp_path / "saved.hlsl"
    path.write_bytes(encode(text))
    assert shader.compile_file(path, cache=False) == shader.compile_source(text, name=str(path), cache=False)


@pytest.mark.parametrize(("encoding", "comment"), [("cp932", "機能"), ("big5", "成功"), ("gbk", "乗")])
def test_a_comment_that_ends_in_the_byte_of_a_backslash_spares_the_next_line(tmp_path, encoding, comment):
    assert comment.encode(encoding).endswith(b"\\")
    (tmp_path / "old.fxh").write_bytes(f"a // {comment}\r\nb __LINE__".encode(encoding))
    assert expanded('#include "old.fxh"', folders=[tmp_path]) == "a b 2"


def test_a_string_in_a_code_page_is_refused(tmp_path):
    (path := tmp_path / "old.fx").write_bytes('\nfloat Glow < string UIName = "Свет"; >;'.encode("cp1251"))
    with pytest.raises(shader.ShaderError, match=r"old\.fx:2:.*not valid UTF-8"):
        shader.compile_effect(path, cache=False)


def test_an_error_lists_the_files_whose_saving_may_mend_it(tmp_path):
    (tmp_path / "main.hlsl").write_text('#include "later.hlsli"')
    with pytest.raises(shader.ShaderError) as caught:
        shader.compile_file(tmp_path / "main.hlsl", include_dirs=[tmp_path / "lib"])
    assert caught.value.files == tuple(str(tmp_path / name) for name in ("main.hlsl", "later.hlsli", "lib/later.hlsli"))


def test_a_guarded_header_is_paid_for_once(tmp_path):
    (tmp_path / "common.h").write_text(f"#ifndef COMMON\n#define COMMON\n{'x ' * 300_000}\n#endif\n")
    assert len(expanded('#include "common.h"\n' * 400, tmp_path / "main.hlsl")) == 2 * 300_000 - 1


def test_includes_in_front_of_their_guards_do_not_multiply(tmp_path):
    for at in range(24):
        includes = f'#include "{at + 1}.h"\n' * 2 * (at < 23)
        (tmp_path / f"{at}.h").write_text(f"{includes}#define PI 3\n#if !defined(H{at})\n#define H{at}\nx\n#endif")
    assert expanded('#include "0.h"', tmp_path / "main.hlsl") == " ".join("x" * 24)


def test_a_header_is_read_again_when_a_macro_that_it_tests_changes(tmp_path):
    (tmp_path / "outer.h").write_text('#include "inner.h"')
    (tmp_path / "inner.h").write_text("#if LEVEL\nx\n#endif")
    text = "#define LEVEL DEEPER\n" + '#include "outer.h"\n' * 3 + '#define DEEPER 1\n#include "outer.h"'
    assert expanded(text, tmp_path / "main.hlsl") == "x"
