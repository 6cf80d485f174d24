"""Lowering: rewrites a Python syntax tree as untyped IR.

Python has many ways to loop, and the IR has one. So an expression may lower to statements, which
are emitted before the statement that uses its value:

    return sum(r.score for r in me.rivals)       total#1 = 0
                                                 for r#2 in me.rivals:
                                                     total#1 = total#1 + r#2.score
                                                 return total#1

| Module | Lowers or holds |
|---|---|
| statements.py | a whole file, its functions and their statements; start here |
| expressions.py | expressions, and the errors for syntax that is not supported |
| calls.py | calls of the file's own functions and of the library, and `*` in them |
| built_ins.py, modules.py, methods.py | each function and method of the library |
| loops.py | `for`, comprehensions, `range`, `enumerate`, `zip` and the views of a dictionary |
| builder.py | what they all share: the current block, the scopes and temporaries |
| library.py | the names of the built-in functions, modules and methods |
| prelude/ | built-in functions that are written in the language of heuristic files |
| effects.py | whether the order of evaluation matters in a file |
"""
