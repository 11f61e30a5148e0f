"""Follows, collections and reviews for the simulated readers."""

from datetime import datetime, timedelta

import numpy as np
import pandas as pd
from django.utils import timezone

from catalog.collections import writes
from catalog.collections.models import CollectionRating, Item
from catalog.core.frames import as_rows
from catalog.ratings.models import Rating
from catalog.readers.models import Follow, Reader

COLLECTORS, REVIEWS, FOLLOWS_EACH = 110, 900, 6
TITLES = [
    "{}: where to start",
    "The best of {}",
    "{}: the ones I lend to friends",
    "{} for a long weekend",
    "{}, for people who say they don’t like it",
    "My year in {}",
    "{} worth a second reading",
    "Desert island {}",
    "{} for the night train",
]
OPENINGS = {
    10: ["I finished it and started again.", "One of the few that I would rescue from a fire."],
    9: ["Kept me up far too late.", "I have already lent my copy twice."],
    8: ["Slow to begin, and then hard to put down.", "Better than I had been told to expect."],
    7: ["Good company for a week.", "I admired it a little more than I loved it."],
    6: ["Some fine chapters, and some that I skimmed.", "I can see why others love it."],
    5: ["It never quite caught hold of me.", "Perhaps I came to it at the wrong time."],
}
ENDINGS = [
    "",
    " The ending has stayed with me.",
    " I would read more by {}.",
    " Best read in long sittings.",
]


def simulate_social_activity(books: pd.DataFrame, ratings: pd.DataFrame, seed: int) -> None:
    """`ratings` has the stored `reader_id` and `book_id`, beside positions and scores."""
    rng = np.random.default_rng(seed)
    readers = Reader.objects.in_bulk(ratings.reader_id.unique().tolist())
    tastes = ratings.assign(liked=ratings.score >= 7).pivot(
        index="reader_id", columns="book", values="liked"
    )
    liked = tastes.fillna(False).to_numpy(float)
    liked = liked / (np.linalg.norm(liked, axis=1, keepdims=True) + 1)
    alike = liked @ liked.T - np.eye(len(liked))
    nearest = dict(
        zip(tastes.index, tastes.index.to_numpy()[np.argsort(-alike)[:, :30]], strict=True)
    )
    Follow.objects.bulk_create(
        Follow(follower_id=reader_id, followed_id=other, is_approved=True)
        for reader_id, near in nearest.items()
        for other in rng.choice(near, FOLLOWS_EACH, replace=False).tolist()
    )

    def some_day() -> datetime:
        return timezone.now() - timedelta(days=rng.uniform(1, 120))

    subjects = books.Subjects.str.split("; ").str[0].to_numpy()
    loved = ratings[ratings.score >= 8].assign(subject=lambda rows: subjects[rows.book])
    shelves = [shelf for _, shelf in loved.groupby(["reader_id", "subject"]) if len(shelf) >= 6]
    for at in rng.permutation(len(shelves))[:COLLECTORS]:
        shelf = shelves[at].sample(frac=1, random_state=rng)
        owner, subject = readers[shelf.reader_id.iloc[0]], shelf.subject.iloc[0]
        title = str(rng.choice(TITLES)).format(subject.lower())
        collection = writes.create_collection(owner, title[0].upper() + title[1:])
        Item.objects.bulk_create(
            Item(collection=collection, book_id=book_id, position=place, added_at=some_day())
            for place, book_id in enumerate(shelf.book_id.tolist()[:12], 1)
        )
        quality = rng.normal(8, 0.8)
        CollectionRating.objects.bulk_create(
            CollectionRating(
                reader_id=other,
                collection=collection,
                score=int(np.clip(round(rng.normal(quality, 1)), 1, 10)),
                changed_at=some_day(),
            )
            for other in rng.choice(nearest[owner.id], rng.integers(4, 20), replace=False).tolist()
        )

    reviewed = ratings[ratings.score >= 5].sample(REVIEWS, random_state=rng)
    for reader_id, book_id, book, score in as_rows(
        reviewed, ["reader_id", "book_id", "book", "score"]
    ):
        ending = str(rng.choice(ENDINGS)).format(books.Author[book]) if score >= 7 else ""
        day = some_day()
        Rating.objects.filter(reader=reader_id, book=book_id).update(
            review=rng.choice(OPENINGS[score]) + ending, reviewed_at=day, changed_at=day
        )
