from tests.support.home_life import home_life, ids  # noqa: F401
