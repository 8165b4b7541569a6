import re
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs" / "compiler.md"


def test_the_example_pass_works():
    (example,) = re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)
    exec(example, {})
