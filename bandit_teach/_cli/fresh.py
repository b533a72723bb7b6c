"""`bandit-teach fresh`: an unedited copy of a lesson, next to the reader's own."""

from .._support import shipped
from . import course
from .options import course_parser


def main(arguments: list[str]) -> int:
    parser = course_parser(
        "fresh", "Put an unedited copy of a lesson next to yours. Your copy is not changed."
    )
    parser.add_argument("lesson", help="a lesson's number, or lecture")
    options = parser.parse_args(arguments)
    original = shipped.lesson(options.lesson)
    copy = course.add_copy(original.read_bytes(), options.dir, f"{original.stem}_fresh", again=True)
    print(f"The fresh copy is {copy}")
    return 0
