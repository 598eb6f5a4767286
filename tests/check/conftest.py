import os

import pytest

ENGINES = {"simulator": [], "native": ["--native"]}


@pytest.fixture(params=os.environ["CLTALLY_ENGINES"].split())
def engine(request):
    """The options that choose each engine that was built."""
    return ENGINES[request.param]
