"""`bandit-teach fresh`: an unedited copy of a lesson, next to the reader's own."""

from .._support import shipped
from .._support.copies import add_copy
from .options import course_parser


def main(arguments: list[str]) -> int:
    parser = course_parser(
        "fresh", "Put an unedited copy of a lesson next to yours. Your copy is not changed."
    )
    parser.add_argument("lesson", help="a lesson's number, or lecture")
    options = parser.parse_args(arguments)
    original = shipped.lesson(options.lesson)
    name = options.dir / f"{original.stem}_fresh*.ipynb"
    copy = add_copy(original.read_bytes(), name, again=True)
    print(f"The fresh copy is {copy}")
    return 0
