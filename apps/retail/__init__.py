"""The expert shop. Each service is one module, run with `python -m retail.NAME`. See docs/expert.md.

It shares the plumbing of `shop`. Its images hold only bytecode, so a release is known by its effects.
"""
