"""Recipes for databases, caches, locks and repositories."""

import os
import subprocess

import pytest

from tests.holder_recipes.registry import Call, new_file, recipe

recipe("lmdb.", "aiosqlite.", "diskcache.", "qdrant_client.")(new_file)


@recipe("git.")
def repository(path):
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    subprocess.run(["git", "init", "--quiet", path], check=True)
    subprocess.run(["git", "-C", path, *author, "commit", "--allow-empty", "-qm."], check=True)
    return Call(path, use=lambda repo: repo.head.commit.message)


@recipe("git.Repo.clone_from", "git.repo.Repo.clone_from", "git.repo.base.Repo.clone_from")
def clone(path):
    origin = repository(os.path.abspath("origin"))
    return origin._replace(path=path, before=(origin.path,))


@recipe("sqlalchemy.")
def database_url(path):
    return Call(
        f"sqlite:///{path}",
        use=lambda engine: engine.connect().close(),
        opt_outs={"poolclass": pytest.importorskip("sqlalchemy.pool").NullPool},
    )


@recipe("apsw.", "duckdb.")
def database(path):
    return Call(path, methods={"execute": ("select 1",)})


@recipe("chromadb.")
def vector_store(path):
    pytest.importorskip("chromadb_rust_bindings", exc_type=ImportError)  # chromadb imports it late
    return Call(path)


@recipe("tinydb.")
def json_database(path):
    return Call(path, methods={"table": ("notes",)})


@recipe("peewee.")
def unconnected_database(path):
    class Note(pytest.importorskip("peewee").Model):
        pass

    def bound_models(database):
        Note.bind(database)
        return ([Note],)

    methods = {"execute_sql": ("select 1",), "create_tables": bound_models}
    return Call(path, use=lambda database: database.connect(), methods=methods)


@recipe("filelock.")
def lock(path):
    return Call(path, use=lambda lock: lock.acquire())
