"""Workspaces whose shape has many of one thing. Each function writes one, with its messages."""

from collections.abc import Callable, Iterable

from python_shapes import Files, Project

REACH = "antithesis_sdk::assert_reachable!"
CHAIN = 20  # well below the limits on depth


def manifest(name: str, dependencies: Iterable[str] = ()) -> str:
    head = f'[package]\nname = "{name}"\nedition = "2021"\n[dependencies]\nantithesis_sdk = "0.4"\n'
    return head + "".join(f'{each}.path = "../{each}"\n' for each in dependencies)


def program(items: str, calls: Iterable[str], modules: Files | None = None) -> Files:
    main = items + "fn main() {\n" + "".join(f"    {call};\n" for call in calls) + "}\n"
    files = {f"src/{name}.rs": text for name, text in (modules or {}).items()}
    return files | {"Cargo.toml": manifest("app"), "src/main.rs": main}


def messages(count: int) -> set[str]:
    return {f"m{n}" for n in range(count)}


def constant(n: int) -> str:
    return f'pub const TEXT_{n}: &str = "m{n}";\n'


def globs(count: int) -> Project:
    """glob imports in one scope"""
    items = "".join(f"mod m{n};\nuse m{n}::*;\n" for n in range(count))
    modules = {f"m{n}": "use super::*;\n" + constant(n) for n in range(count)}
    return program(items, (f"{REACH}(TEXT_{n})" for n in range(count)), modules), messages(count)


def relayed_globs(count: int) -> Project:
    """glob imports of modules that re-export a glob"""
    files, texts = globs(count)
    for n in range(count):
        files[f"src/m{n}.rs"] = f"pub use inner::*;\nmod inner {{ {constant(n)} }}\n"
    return files, texts


def nested_globs(count: int) -> Project:
    """glob imports of modules that another glob brings"""
    inner = "".join(f"pub mod m{n} {{ {constant(n)} }}\n" for n in range(count))
    items = "mod all;\n" + "".join(f"use m{n}::*;\n" for n in range(count)) + "use all::*;\n"
    calls = (f"{REACH}(TEXT_{n})" for n in range(count))
    return program(items, calls, {"all": inner}), messages(count)


def prelude(count: int) -> Project:
    """modules that import a prelude of them all"""
    items = "".join(f"mod m{n};\npub use m{n}::*;\n" for n in range(count))
    items += "pub use antithesis_sdk::prelude::*;\n"
    modules = {
        f"m{n}": f"use crate::*;\n{constant(n)}"
        f"fn f() {{ assert_reachable!(TEXT_{(n + 1) % count}); }}\n"
        for n in range(count)
    }
    return program(items, (), modules), messages(count)


def reexports(count: int) -> Project:
    """modules in chains of renaming re-exports"""
    modules = {
        f"m{n}": f"pub use crate::m{n - 1}::check_{n - 1} as check_{n};\n"
        if n % CHAIN
        else f"pub use antithesis_sdk::assert_reachable as check_{n};\n"
        for n in range(count)
    }
    items = "".join(f"mod m{n};\n" for n in range(count))
    calls = (f'm{n}::check_{n}!("m{n}")' for n in range(count))
    return program(items, calls, modules), messages(count)


def macros(count: int) -> Project:
    """macros that call macros, each used in a module of its own"""
    items = "".join(
        f"macro_rules! check_{n} {{ ($m:expr) => {{ "
        f"{f'check_{n - 1}!' if n % CHAIN else REACH}($m) }}; }}\nmod m{n};\n"
        for n in range(count)
    )
    modules = {f"m{n}": f'fn f() {{ check_{n}!("m{n}"); }}\n' for n in range(count)}
    return program(items, (), modules), messages(count)


def deep_modules(count: int) -> Project:
    """modules in deep trees, each with `use super::*`"""
    modules = {}
    for n in range(count):
        path = "/".join(f"m{each}" for each in range(n - n % CHAIN, n + 1))
        child = f"mod m{n + 1};\n" if (n + 1) % CHAIN else ""
        modules[path] = f'use super::*;\n{child}fn f() {{ assert_reachable!("m{n}"); }}\n'
    items = "".join(f"mod m{n};\n" for n in range(0, count, CHAIN))
    return program(items + "use antithesis_sdk::prelude::*;\n", (), modules), messages(count)


def crates(count: int) -> Project:
    """crates, each named by the next and by one program"""
    names = [f"c{n}" for n in range(count)]
    files = {"Cargo.toml": '[workspace]\nmembers = ["*"]\n'}
    for n, name in enumerate(names):
        before = names[n - 1 : n]
        uses = "".join(f"{each}::f(); " for each in before)
        files[f"{name}/Cargo.toml"] = manifest(name, before)
        files[f"{name}/src/lib.rs"] = f'pub fn f() {{ {uses}{REACH}("m{n}"); }}\n'
    files["app/Cargo.toml"] = manifest("app", names)
    files["app/src/main.rs"] = program("", (f"{name}::f()" for name in names))["src/main.rs"]
    return files, messages(count)


SHAPES: list[Callable[[int], Project]] = [
    *(globs, relayed_globs, nested_globs, prelude, reexports, macros, deep_modules, crates)
]
