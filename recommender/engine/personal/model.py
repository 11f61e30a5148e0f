from recommender.engine.arrays import Arrays, SparseRows


class FittedModel:
    """A build's arrays, with its sparse matrices put together once."""

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        names = (name.removesuffix(".indptr") for name in arrays if name.endswith(".indptr"))
        self.matrices = {name: SparseRows.load(arrays, name) for name in names}
        self.book_count = len(arrays["authors"])
        self.has_ranker = "ranker.centre" in arrays
