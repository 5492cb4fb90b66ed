"""Reading other tools' results, and pqlab's own exports: one module a format."""
