"""The profile: standing facts, preferences and rules, each resting on words that the user typed."""
