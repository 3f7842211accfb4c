"""An experiment's README as a lesson: prose, and blocks that are generated from the shaders and from a stored trace.

`markup` finds the blocks, `traces` stores the cases that they name, `parts.lesson_parts` gives a lesson to whoever
shows it, and `readme` writes the blocks back for GitHub. docs/adding-an-experiment.md describes the form.
"""
