"""Made-up names for imported readers, which say nothing of who they are."""

import random
import re
from collections.abc import Collection

_MOODS = """amber brisk calm candid cosy curious dappled dreamy eager early gentle golden hazel
    hushed idle keen late lively lucid mellow merry misty nimble patient quiet rosy roving russet
    silver sleepy steady sunny tawny velvet wistful witty""".split()  # noqa: SIM905
_ANIMALS = """badger beaver bittern crane curlew deer dormouse falcon finch fox hare hedgehog heron
    ibis kestrel lark linnet lynx magpie marten moth newt otter owl plover puffin raven robin seal
    sparrow stoat swift tern thrush vole wren""".split()  # noqa: SIM905
_HANDLE = re.compile(rf"({'|'.join(_MOODS)})-({'|'.join(_ANIMALS)})-\d+")


def is_handle(username: str) -> bool:
    return bool(_HANDLE.fullmatch(username.lower()))


def make_handles(count: int, taken: Collection[str]) -> list[str]:
    pairs = [f"{mood}-{animal}" for mood in _MOODS for animal in _ANIMALS]
    needed = count + len(taken)
    drawn = random.sample(range(len(pairs) * (needed // len(pairs) + 99)), needed)
    names = (f"{pairs[number % len(pairs)]}-{number // len(pairs) + 1}" for number in drawn)
    return [name for name in names if name not in taken][:count]
