from tests.support.sample import sample, sample_store  # noqa: F401
