"""The one home of folding, scripts, words, names, sentences, Markdown and passages."""
