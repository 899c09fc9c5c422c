import shutil
from pathlib import Path

import pytest

import rankboard

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def own_cache_and_servers(tmp_path, monkeypatch):
    monkeypatch.setenv("RANKBOARD_CACHE", str(tmp_path / "cache"))
    yield
    rankboard.stop()


@pytest.fixture
def fixtures():
    return ROOT / "e2e/fixtures"


@pytest.fixture
def demo():
    """Four ranks, of which gpu_2 turns slow at step 450."""
    return ROOT / "public/demo"


@pytest.fixture
def command():
    return shutil.which("rankboard")
