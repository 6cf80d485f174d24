"""An agent as Java sources for TAG.

| Module | Job |
|---|---|
| `export.py` | chooses the kind of player, and writes the folder |
| `sources.py` | the classes of each kind of player, and its player file |
| `heuristic_classes.py` | which functions of heuristic files become Java, and in which class |
| `features.py` | what the search has, for `templates/TreeNode.java.j2` and `templates/search/` |
| `view.py` | what is read of the game, for `templates/SushiView.java.j2` and `templates/view/` |
| `settings.py`, `readme.py` | the TAG parameters; the export's README |
| `rendering.py`, `imports.py`, `layout.py` | from a template to a finished file |
| `methods.py` and the rest | the translation of a heuristic file |
"""
