"""The quiz that ends a lesson. It is plain HTML, so it works with no kernel and on the site."""

from collections.abc import Mapping
from dataclasses import dataclass

from helpers.course.feedback import to_html
from helpers.course.question import mixed


@dataclass(frozen=True)
class QuizQuestion:
    """A question, its `right` choice and the reason, and each `wrong` choice with its own."""

    text: str
    right: str
    because: str
    wrong: Mapping[str, str]

    def replies(self) -> dict[str, str]:
        """What each choice unfolds into, in the order shown."""
        replies = {choice: f"❌ No. {why}" for choice, why in self.wrong.items()}
        replies[self.right] = f"✅ Yes. {self.because}"
        return {choice: replies[choice] for choice in mixed(replies)}


class Quiz:
    """Questions whose choices unfold, on a click, into why they are right or wrong."""

    def __init__(self, *questions: QuizQuestion) -> None:
        self.questions = questions

    def __repr__(self) -> str:
        return "\n".join(f"{q.text} ({' / '.join(q.replies())})" for q in self.questions)

    def _repr_html_(self) -> str:
        parts = ["<p>Decide first, then click your choice.</p>"]
        for number, question in enumerate(self.questions, 1):
            parts.append(f"<p><b>{number}. {to_html(question.text)}</b></p>")
            parts += [
                f'<details style="margin:.3em 1em"><summary>{to_html(choice)}</summary>'
                f'<p style="margin:.3em 1.2em">{to_html(reply)}</p></details>'
                for choice, reply in question.replies().items()
            ]
        return f'<div class="quiz">{"".join(parts)}</div>'
