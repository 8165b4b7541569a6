import pytest

from engine.base.text import decode_text, normalized

KOREAN = [
    "늑대",
    "곰",
    "용",
    "고블린 궁수",
    "똠방각하",
    "HP가",
    "HP의",
    "A형",
    "MP포션",
    "Lv2슬라임",
    "★",
    "ㅋㅋ",
    "狼",
    "화염의 검 +1",
    "3층",
]
WESTERN = [
    *["Größe", "Füße", "Äpfel", "Übel", "Wölfin", "Loup géant", "Île", "Élan", "Œil", "AÇÃO", "Poção", "Coração"],
    *["JÄÄ", "Jäätelö", "Årsta", "Þór", "¡Ándale!", "¿Él?", "Wolf’s den", "20°C", "5 €", "“Boss”", "±x", "×2", "µs"],
]


@pytest.mark.parametrize(
    ("word", "encoding"), [(word, "cp949") for word in KOREAN] + [(word, "cp1252") for word in WESTERN]
)
def test_one_word_tells_cp949_from_cp1252(word, encoding):
    text = f"id,name\na,{word}\n"
    assert decode_text(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_unicode_encodings_and_line_endings(encoding, ending):
    assert decode_text(f"a,늑대{ending}b,Größe{ending}".encode(encoding)) == "a,늑대\nb,Größe\n"


def test_stacked_marks_and_an_end_of_file_mark_are_dropped():
    assert decode_text("\ufeffa\n\x1a".encode("utf-8-sig")) == "a\n"


def test_one_bad_byte_does_not_garble_the_rest_of_a_utf8_file():
    assert decode_text("늑대와 고블린 ".encode() + b"\xe9 x") == "늑대와 고블린 \ufffd x"


def test_an_empty_file():
    assert decode_text(b"") == ""


@pytest.mark.parametrize("margin", range(495, 502))
def test_normalising_in_pieces_parts_no_letter_from_its_accent(margin):
    assert normalized("NFC", "a" * margin + "e\u0301\u1112\u1161\u11ab " * 200) == "a" * margin + "é한 " * 200
