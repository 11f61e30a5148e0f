from hypothesis import strategies as st

SPLINTERS = [
    b'"',
    b",",
    b";",
    b"\t",
    b"\n",
    b"\r",
    b"\x00",
    b"\xff",
    b"\\",
    b"9" * 30,
    b"-",
    b"{",
    b"1e999",
]


@st.composite
def damaged(draw, seeds):
    """One of these files, with a few pieces cut out or put in."""
    data = draw(st.sampled_from(seeds))
    for _ in range(draw(st.integers(1, 4))):
        at, cut = draw(st.integers(0, len(data))), draw(st.sampled_from([0, 0, 1, 5, 10**6]))
        data = (
            data[:at] + draw(st.sampled_from(SPLINTERS) | st.binary(max_size=4)) + data[at + cut :]
        )
    return data
