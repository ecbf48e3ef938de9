"""The settings saved with the store."""

from typing import Any

from recallscope.api.base import Base
from recallscope.errors import InputError
from recallscope.settings import Settings
from recallscope.store.entries import SettingsChange


class ConfigureMethods(Base):
    """The settings saved with the store."""

    @property
    def settings(self) -> Settings:
        """The settings that the next turn will use."""
        return self._runtime.store.snapshot().settings

    def configure(self, **changes: Any) -> Settings:
        """Save changes of settings, such as `temperature=0.5` or `preset="research"`."""
        with self._runtime.store.transaction() as transaction:
            settings = transaction.snapshot.settings.changed(**changes)
            if settings != transaction.snapshot.settings:
                transaction.add(SettingsChange(settings, self._runtime.clock()))
        return settings

    def undo_configure(self) -> Settings:
        """Take back the latest change of settings that still stands."""
        with self._runtime.store.transaction() as transaction:
            standing = transaction.snapshot.settings_stack
            if len(standing) < 2:
                raise InputError("There is no change of settings to undo.")
            transaction.add(SettingsChange(standing[-2], self._runtime.clock(), undo=True))
        return standing[-2]
