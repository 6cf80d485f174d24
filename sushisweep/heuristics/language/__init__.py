"""The front end: from a file's source to a typed intermediate representation (IR).

    syntax tree
      | references.py    resolves the names of functions, into a call graph
      | keywords.py      finds the tunable keywords, and replaces their defaults
      | own_fields.py    finds the fields that `backup` gives to children
      | lowering/        rewrites Python's many constructs into the few of ir.py
      | inference/       gives every expression a type from types.py
    typed IR

The first three steps run whenever a file is opened. `canonical.py` writes their result as the text
that identifies the file. The last two run when the file is first compiled.

Every step adds what it finds wrong to one `Mistakes` and goes on, so that the user sees all the
mistakes at once. The typed IR is the file's only meaning: machine code and Java both come from it.
"""
