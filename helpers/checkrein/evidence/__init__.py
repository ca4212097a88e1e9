"""Evidence that a change works.

Begin at `judgement`, which `gate` plugs into the harness. It has two halves:

- `inspection` finds the checks (`discovery`), runs them (`watched`) and weighs their failures (`known`).
- `crosscheck` parts source from tests (`splitting`), and pairs old with new (`old_tests`, `proof`) on the `bench`.
"""
