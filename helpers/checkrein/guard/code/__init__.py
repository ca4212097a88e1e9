"""Follows Python and JavaScript far enough to see which files, commands and data stores they reach.

`python` and `node` step through a syntax tree, on the common ground of `evaluator`, and turn expressions into `values`.
At each call into a library, `library` judges what it does and `computed` works out what it returns. `sketch` stands in
for all this in other languages.
"""
