import pytest

from .tree import T4, Tree


@pytest.fixture
def bare(tmp_path):
    return Tree(tmp_path)


@pytest.fixture
def healthy(bare):
    bare.add_gpu(T4)
    bare.add_driver()
    bare.add_toolkit()
    return bare
