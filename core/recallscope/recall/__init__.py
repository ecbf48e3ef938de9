"""The stages of recall: queries, score, judge and draw."""
