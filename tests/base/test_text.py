import pytest

from engine.base.errors import ContentError
from engine.base.text import decode_lossy, decode_text, normalized


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_byte_order_mark_decides_and_line_endings_are_unified(encoding, ending):
    data = f"\ufeffa,늑대{ending}b,Größe{ending}".encode(encoding)
    assert decode_text(data, "a.csv") == decode_text(data, "a.csv", "cp1251") == "a,늑대\nb,Größe\n"


@pytest.mark.parametrize(
    ("data", "line"),
    [
        ("a\r\nb\r\n늑대".encode("cp949"), 3),
        ("a\rGröße".encode("cp1252"), 2),
        ("늑대\n\n".encode("utf-8-sig") + b"\xe9 x", 3),
        ("a\nb".encode("utf-16")[:-1], 2),
        ("a\nb".encode("utf-16-le"), 1),
        ("a\nb".encode("utf-32"), 1),
    ],
)
def test_other_bytes_are_refused_with_the_line_and_the_remedy(data, line):
    with pytest.raises(ContentError, match=rf"^a\.csv: line {line}: .*; save the file as UTF-8$"):
        decode_text(data, "a.csv")


def test_stacked_marks_and_an_end_of_file_mark_are_dropped():
    assert decode_text("\ufeffa\n\x1a".encode("utf-8-sig"), "a.csv") == "a\n"


def test_lossy_decoding_keeps_what_is_valid():
    assert decode_lossy("늑대 ".encode() + b"\xe9 x") == "늑대 \ufffd x"


@pytest.mark.parametrize("margin", range(495, 502))
def test_normalising_in_pieces_parts_no_letter_from_its_accent(margin):
    assert normalized("NFC", "a" * margin + "e\u0301\u1112\u1161\u11ab " * 200) == "a" * margin + "é한 " * 200
