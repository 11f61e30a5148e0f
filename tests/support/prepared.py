"""In every test, each call of a prepared query is checked against its plain QuerySet."""

import pytest
from django.core.exceptions import EmptyResultSet

from catalog.core.prepared import Statement


@pytest.fixture(autouse=True)
def check_prepared_queries(monkeypatch):
    run = Statement.run

    def checked(statement, arguments):
        rows, plain = run(statement, arguments), statement.build(*arguments)
        try:
            sql, params = plain.query.get_compiler("default").as_sql()
        except EmptyResultSet:
            assert rows == [], statement.build
            return rows
        # The texts differ for repeated ids and for empty lists, which Django leaves out.
        if statement.as_sql(arguments) != (sql, list(params)):
            assert sorted(map(repr, rows)) == sorted(map(repr, plain)), statement.build
        return rows

    monkeypatch.setattr(Statement, "run", checked)
