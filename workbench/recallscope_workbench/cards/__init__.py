"""Each result describes itself once, as a card that the command line and the notebook both show."""

from recallscope_workbench.cards import drift, memories, recall, tuning
from recallscope_workbench.cards.any_record import card_of, list_card
from recallscope_workbench.cards.card import Card

# Importing a module registers its cards with `card_of`.
__all__ = ["Card", "card_of", "drift", "list_card", "memories", "recall", "tuning"]
