import gc
import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Imports make a million lasting objects and next to no garbage."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


@pytest.fixture(scope="module", autouse=True)
def short_collections():
    """Loading a model collects garbage. Spare it the walk through all that earlier files have imported and cached."""
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def own_state(tmp_path_factory):
    """Keep the receipts of the files that tests write out of the user's account."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        patch.delenv("TROPES_DEBUG", raising=False)
        yield


@pytest.fixture(scope="session")
def data():
    """The folder of public corpora."""
    folder = os.environ.get("TROPES_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs the corpora: set TROPES_DATA (see docs/data.md)")
    return Path(folder)


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    import tiny

    return tiny.make_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="session")
def tiny_basicbert(tmp_path_factory, tiny_encoder):
    """The folder of a random BasicBERT, saved as a delta."""
    import tiny

    return tiny.make_basicbert(tmp_path_factory.mktemp("basicbert"), tiny_encoder)


@pytest.fixture(scope="session")
def tiny_faceted(tmp_path_factory, tiny_basicbert):
    """The same with random facets."""
    import tiny

    return tiny.make_faceted(tmp_path_factory.mktemp("faceted"), tiny_basicbert)


@pytest.fixture(scope="session")
def tiny_dann(tmp_path_factory, tiny_encoder):
    """The folder of a random DANN, saved as a delta."""
    import tiny

    return tiny.make_dann(tmp_path_factory.mktemp("dann"), tiny_encoder)


@pytest.fixture(scope="session")
def tiny_pun_gloss(tmp_path_factory, tiny_encoder):
    """The folder of a random pun-gloss classifier, saved as a delta. Use it with `tiny_wordnet`."""
    import tiny

    return tiny.make_pun_gloss(tmp_path_factory.mktemp("pun-gloss"), tiny_encoder)


@pytest.fixture(scope="session")
def tiny_wordnet(tmp_path_factory):
    """The folder of a made-up WordNet that knows `point`, `sink`, `hook`, `sail`, `sale` and a few more."""
    from tiny_wordnet import make_wordnet

    return make_wordnet(tmp_path_factory.mktemp("wordnet"))


@pytest.fixture(scope="session")
def remote_modules(tmp_path_factory):
    """Where this process keeps remote code. It is one folder, since Python remembers where a package was."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("transformers.dynamic_module_utils.HF_MODULES_CACHE", str(tmp_path_factory.mktemp("modules")))
        yield


@pytest.fixture(scope="session")
def tiny_index(tiny_wordnet):
    """The sense index of `tiny_wordnet`, with random vectors in the space of `tiny_encoder`."""
    import tiny

    return tiny.make_index(tiny_wordnet)


@pytest.fixture(scope="session")
def tiny_senses(tmp_path_factory, tiny_encoder, tiny_index, tiny_faceted):
    """The folder of a random metaphor interpreter that holds `tiny_faceted`. Use it with `tiny_wordnet`."""
    import tiny

    return tiny.make_metaphor_senses(tmp_path_factory.mktemp("senses"), tiny_encoder, tiny_index, tiny_faceted)
