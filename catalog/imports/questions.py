"""What the operator is asked before an import writes anything."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from catalog.imports.formats.book_rows import DELETED, OTHER_MEDIA
from catalog.imports.models import Background
from catalog.imports.reading.files import CheckedImport
from catalog.imports.unmatched import Unmatched
from catalog.imports.withdrawing import plan_withdrawal

# The report shows a few rejected rows at a glance, so they are not worth a question.
FEWEST_REJECTED = 10
# With fewer books than this for each record that is left out, it may be the wrong file.
FEW_BOOKS = 0.25
# Nobody looks at a schedule's files, so it asks before it withdraws more than both of these.
USUAL_SHARE, USUAL_COUNT = 0.1, 10
WITHDRAWAL = "withdrawal"

# The text of each, by a key under which a payload's `answered` notes the operator's yes.
Questions = dict[str, str]


def questions_about(
    contents: CheckedImport, unmatched: Sequence[Unmatched], payload: dict[str, Any]
) -> Questions:
    questions = {
        f"unread:{file.name}": f"{file.name} looks like a table, but all of it would be left out: "
        "its columns are not recognised. Say what each holds (--column HEADER=User-ID)."
        for file in contents.left_out
        if file.is_table
    }
    if payload.get("background"):
        for title in Background.objects.exclude(title=contents.title).values_list(
            "title", flat=True
        ):
            questions[f"replace:{title}"] = f"This would replace {title} as the site’s background."
    if not contents.is_whole:
        return questions
    if payload.get("complete") and (doubt := _doubt_about_withdrawal(contents, payload)):
        questions[WITHDRAWAL] = doubt
    if payload.get("is_scheduled"):
        questions |= {
            f"cut:{name}": f"{name} ends in the middle of a row, as if it had been cut short."
            for name in contents.cut_short
        }
    questions |= _mostly_rejected(contents)
    return questions | {
        f"unmatched:{each.table.name}": each.message for each in unmatched if each.is_doubtful
    }


def unanswered(questions: Questions, payload: Mapping[str, Any]) -> Questions:
    if payload.get("yes"):
        return {}
    return {key: text for key, text in questions.items() if key not in payload.get("answered", ())}


def lasting_answers(questions: Questions) -> list[str]:
    """The keys of those that a schedule need not ask again."""
    return [key for key in questions if key != WITHDRAWAL]


def _doubt_about_withdrawal(contents: CheckedImport, payload: dict[str, Any]) -> str:
    plan = plan_withdrawal(contents, payload)
    if plan.doubt or not plan.count:
        return plan.doubt
    loss = (
        f"These files would withdraw {plan.count:,} of the {plan.listed:,} books of {plan.source}"
    )
    if contents.cut_short:
        return f"{loss}, and {contents.cut_short[0]} seems to have been cut short."
    if payload.get("is_scheduled") and plan.count > max(USUAL_COUNT, USUAL_SHARE * plan.listed):
        return f"{loss}. That is more than a schedule withdraws unasked."
    return ""


def _mostly_rejected(contents: CheckedImport) -> Iterator[tuple[str, str]]:
    for table in contents.tables:
        causes, kept = Counter(table.rejected.values()), len(table.rows)
        # A deletion is acted on, and many a library has more films and albums than books.
        kept += causes.pop(DELETED, 0)
        if kept >= FEW_BOOKS * len(table.rejected):
            kept += sum(causes.pop(cause, 0) for cause in OTHER_MEDIA)
        rejected = causes.total()
        if rejected > kept and rejected >= FEWEST_REJECTED:
            [(cause, _)] = causes.most_common(1)
            text = (
                f"{table.name}: {rejected:,} of {rejected + kept:,} rows would be rejected. "
                f"The commonest cause: {cause}."
            )
            yield f"rejected:{table.name}", text
