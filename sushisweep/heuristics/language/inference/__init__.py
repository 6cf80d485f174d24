"""Type inference: gives every expression of the IR a type, and resolves what depends on types.

A file has no type declarations. Each call is typed separately, for its own arguments, as in
Agesen's Cartesian product algorithm (ECOOP 1995). That ends, because recursion is refused. The
whole program is typed in passes until no type changes. The constraints are in `../types.py`.

| Module | Holds |
|---|---|
| program.py | the passes, and the typing of statements, variables and calls; start here |
| basic_rules.py | the rules for constants, logic and attributes |
| container_rules.py | the rules for lists, dictionaries, hands and the like |
| operator_rules.py | the rules for arithmetic and comparisons |
| method_rules.py | the rule for the methods of containers and texts |
| optional_rules.py | the rules for None |
| card_names.py | a check of the typed program, for misspelt cards |

A *rule* is a function for one operation. It takes an expression whose operands are typed, and
returns a typed expression. That may be another operation: `a + b` on lists becomes a call.
"""
