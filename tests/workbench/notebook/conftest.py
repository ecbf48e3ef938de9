from tests.support.maps import quick_umap, sample_layout  # noqa: F401
from tests.support.sample import sample, sample_store  # noqa: F401
