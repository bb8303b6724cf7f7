"""Rust files are searched, cut down or left unread, with the same answer as if read whole."""

import random

import pytest
from harness import assertcat, assertcat_json, write_tree

MANIFEST = '[package]\nname = "{}"\nedition = "2021"\n[dependencies]\nantithesis_sdk = "0.4"\n'
# Each hides a bracket, a quote or a comment from a careless reader.
EXPRESSIONS = (
    *("'}'", "'\"'", "'\\''", "'\\\\'", "b'{'", "'é'", '"}\\"{"', '"\\\\"', '"//"', '"/*"'),
    *('r"\\"', 'r#"" }"#', 'br##""# )"##', 'c"]"', "r#fn", "1.max(2) / 3", "x as Wide"),
    *("/* } /* ' */ \" */ 1", "1 // } '\n", "'a: loop { break 'a; }", "f::<'_, { N }>()"),
    '"\n// mod gone;\n"',
)
ITEMS = (
    "fn f() {{ let _ = {}; }}",
    "#[cfg(windows)] pub(crate) async unsafe fn f<'a>(x: &'a [u8; 2]) -> A<{{ N }}> {{ {} }}",
    '/// é\npub const extern "C" fn f() where A: B<{{ 1 }}, 2> {{ {} }}',
    "#[cfg(test)] impl<const N: usize> A<{{ N }}> {{ fn f() {{ {} }} type B = u8; }}",
    "trait T {{ fn f(); fn g() {{ {} }} }}",
    "#[cfg(any())] enum E {{ A = {} }}",
    "struct S([u8; {}]);",
    "mod inline {{ fn f() {{ {} }} }}",
    "static S: u8 = {};",
)
FAULTS = ("(", "]", "}", '"', "/*", 'r#"', "\x01", "r# ")


class Crate:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.modules = {}
        self.messages = set()

    def filler(self):
        pick = self.random.choice
        items = (pick(ITEMS).format(pick(EXPRESSIONS)) for _ in range(self.random.randrange(4)))
        return "".join(item + pick((" ", "\n", "\n\n\t")) for item in items)

    def module(self, *items):
        name = f"m{len(self.modules)}"
        self.modules[name] = "".join(self.filler() + item for item in (*items, ""))
        return f"crate::{name}"

    def passed_on(self, module, name):
        """The path of an item, after some re-exports."""
        for _ in range(self.random.randrange(4)):
            alias = f"{name}_{len(self.modules)}"
            tail, name = self.random.choice(
                [("*", name), (name, name), (f"{{{name} as {alias}}}", alias)]
                + [(f"{name}{gap}as{gap}{alias}", alias) for gap in (" /* */ ", "\n", "\t")]
            )
            module = self.module(f"pub use {module}::{tail};")
        return f"{module}::{name}"

    def add_site(self):
        n = len(self.messages)
        self.messages.add(f"site {n}")
        text = self.passed_on(self.module(f'pub const T{n}: &str = "site {n}";'), f"T{n}")
        rules = "{ ($m:expr) => { antithesis_sdk::assert_reachable!($m) }; }"
        definition = self.random.choice(
            (
                f"pub use antithesis_sdk::assert_reachable as w{n};",
                f"macro_rules! w{n} {rules} pub(crate) use w{n};",
                f"macro_rules! make {{ ($n:ident) => {{ macro_rules! $n {rules} pub(crate) use $n;"
                f" }}; }} make!(w{n});",
            )
        )
        call = f"{self.passed_on(self.module(definition), f'w{n}')}!({text})"
        before = self.random.choice(EXPRESSIONS)
        self.module(self.random.choice(ITEMS).format(f"({before}, {{ [{call}] }})"))

    def files(self):
        main = "".join(f"{self.filler()}mod {name};" for name in self.modules) + "fn main() {}"
        files = {f"src/{name}.rs": text for name, text in self.modules.items()}
        return files | {"src/main.rs": main, "Cargo.toml": MANIFEST.format("app")}


def listed_both_ways(folder):
    arguments = ("list", folder, "--format", "json")
    assert assertcat(*arguments).stdout == assertcat(*arguments, "--no-shortcuts").stdout
    return assertcat_json("list", folder)


@pytest.mark.parametrize("seed", range(12))
def test_every_site_is_found_among_code_that_is_skipped(seed, tmp_path):
    crate = Crate(seed)
    for _ in range(1 + 2 * seed):
        crate.add_site()
    answer = listed_both_ways(write_tree(tmp_path, crate.files()))
    assert {site["message"] for site in answer["assertions"]} == crate.messages
    assert answer["unresolved"] == []


def test_a_fault_in_code_that_is_skipped_is_found(tmp_path):
    site = 'fn main() { antithesis_sdk::assert_reachable!("a"); }'
    files = {
        f"{n}_{m}.rs": f"{site}\nfn skipped() {{ {expression}; {fault} }}"
        for n, fault in enumerate(FAULTS)
        for m, expression in enumerate(EXPRESSIONS)
    }
    answer = listed_both_ways(write_tree(tmp_path, files))
    assert {each["file"] for each in answer["unread"]} == set(files)


@pytest.mark.parametrize(
    ("module", "is_linked"),
    [
        ("fn f() { store::open(); }", True),
        ("#[test] fn t() { store::open(); }\nfn f() { store::open(); }", True),
        ('const A: &str = "store::open";\nfn f() { if a { store :: open(); } }', True),
        ("use store as _;", True),
        ("extern crate store;", True),
        ("#[test] fn t() { store::open(); }", False),
        ("// store::open()\nfn f(store: u8) {}", False),
    ],
)
def test_a_crate_that_only_one_quiet_module_names_is_linked(module, is_linked, tmp_path):
    files = {
        "Cargo.toml": MANIFEST.format("app") + 'middle.path = "middle"\n',
        "src/main.rs": "mod quiet;\nfn main() {}",
        "src/quiet.rs": "fn f() { middle::run(); }",
        "middle/Cargo.toml": MANIFEST.format("middle") + 'store.path = "../store"\n',
        "middle/src/lib.rs": "mod quiet;",
        "middle/src/quiet.rs": module,
        "store/Cargo.toml": MANIFEST.format("store"),
        "store/src/lib.rs": 'pub fn open() { antithesis_sdk::assert_reachable!("opened"); }',
    }
    answer = listed_both_ways(write_tree(tmp_path, files))
    assert [site["in_manifest"] for site in answer["assertions"]] == [is_linked]


@pytest.mark.parametrize(
    "statement",
    [
        *("let a = ;", "let a = 1 + ;", "let = 1;", "f(a b);", "f() g();", "a.;", "if a;"),
        *("let a = 1 let b = 2;", "f(a > );"),
    ],
)
def test_a_missing_piece_is_told_from_its_neighbours(statement, tmp_path):
    text = f'fn main() {{ {statement} antithesis_sdk::assert_reachable!("a"); }}'
    answer = listed_both_ways(write_tree(tmp_path, {"main.rs": text}))
    assert [each["file"] for each in answer["unread"]] == ["main.rs"]
