import pytest

from catalog.core import memory

MB = 2**20


@pytest.fixture
def total_with(tmp_path, monkeypatch):
    def total(memberships, limits):
        monkeypatch.setattr(memory, "MEMBERSHIPS", tmp_path / "memberships")
        monkeypatch.setattr(memory, "CGROUPS", tmp_path)
        if memberships:
            memory.MEMBERSHIPS.write_text(memberships)
        for name, limit in limits.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{limit}\n")
        return memory.total_bytes()

    return total


@pytest.mark.parametrize(
    ("memberships", "limits"),
    [
        ("0::/\n", {"memory.max": 300 * MB}),
        ("0::/a/b\n", {"a/b/memory.max": 300 * MB, "a/memory.max": 400 * MB}),
        ("0::/a/b\n", {"a/b/memory.max": "max", "a/memory.max": 300 * MB}),
        # Docker with cgroup v1 names the host's path, and mounts that group as the root.
        ("5:cpu:/x\n4:memory:/docker/1f\n", {"memory/memory.limit_in_bytes": 300 * MB}),
    ],
)
def test_the_lowest_limit_holds(total_with, memberships, limits):
    assert total_with(memberships, limits) == 300 * MB


def test_with_no_limit_it_is_the_physical_memory(total_with):
    physical = total_with("", {})
    assert 400 * MB < physical < 2**50
    assert total_with("0::/\n", {"memory.max": "max"}) == physical
    assert total_with("4:memory:/\n", {"memory/memory.limit_in_bytes": 2**63 - 4096}) == physical
