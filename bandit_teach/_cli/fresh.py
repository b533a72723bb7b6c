"""`bandit-teach fresh`: a lesson as the package has it, beside the reader's own."""

from .._support import shipped
from . import course
from .options import course_parser


def main(arguments: list[str]) -> int:
    parser = course_parser(
        "fresh", "Put a new copy of a lesson beside yours, which stays as it is."
    )
    parser.add_argument("lesson", help="a lesson's number, or lecture")
    options = parser.parse_args(arguments)
    print(f"The fresh copy is {course.fresh_copy(shipped.lesson(options.lesson), options.dir)}")
    return 0
