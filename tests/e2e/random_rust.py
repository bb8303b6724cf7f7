"""Seeded random Rust programs. They carry no answers: the real SDK gives those."""

import random

PREDICATES = (
    *('feature = "on"', 'feature = "off"', "unix", "windows", "test", "chaos", "loom"),
    'target_os = "linux"',
)
SHAPES = {
    "assert_always": "{c}, {m}",
    "assert_always_or_unreachable": "{c}, {m}, &()",
    "assert_sometimes": "{c}, {m}",
    "assert_reachable": "{m}",
    "assert_unreachable": "{m}, &()",
    "assert_always_less_than": "size_of::<Result<u8, u8>>(), 2, {m}",
    "assert_sometimes_greater_than_or_equal_to": "1 | 2, 2, {m}",
    "assert_sometimes_all": "{{a: {c}, b: true}}, {m}",
}
CONDITIONS = ("1 < 2", "Ok::<u8, u8>(1).is_ok()", "(|a: u8, b: u8| a > b)(1, 2)", "'(' != ','")
OPERANDS = ("a", "a.b()", "f(1, &x)", "v[0]", "-1", "*p", "!done", "x?", "(a + b)", "A::B", '"s"')
OPERATORS = ("==", "<", ">=", "&&", "+", "*", "|", "<<")


class Program:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.name = f"random{seed}"
        self.count = 0
        self.library = ["pub use antithesis_sdk as sdk;"]
        self.wrappers = []  # paths of macros that take one literal

    def pick(self, *choices):
        return self.random.choice(choices)

    def fresh(self, prefix):
        self.count += 1
        return f"{prefix}{self.count}"

    def literal(self):
        text = self.fresh(f"{self.name} ")
        return self.pick(
            f'"{text}"', f'r#"{text} "q""#', f'"{text}\\u{{e9}}\\n"', f'"{text} \\\n  x"'
        )

    def predicate(self, depth=2):
        if depth == 0 or self.random.random() < 0.5:
            return self.pick(*PREDICATES)
        left, right = self.predicate(depth - 1), self.predicate(depth - 1)
        return self.pick(f"not({left})", f"all({left}, {right})", f"any({left}, {right},)")

    def expression(self):
        operands = [self.pick(*OPERANDS) for _ in range(2)]
        return f"{operands[0]} {self.pick(*OPERATORS)} {operands[1]}"

    def message(self, items):
        """An expression; what it needs is added to `items`."""
        name, text, cfg = self.fresh("TEXT"), self.literal(), self.predicate()
        match self.random.randrange(7):
            case 0:
                items.append(f"const {name}: &str = {self.message(items)};")
            case 1:
                self.library.append(f"pub const {name}: &str = {text};")
                return f"{self.name}::{name}"
            case 2:
                items.append(f"#[cfg({cfg})] const {name}: &str = {text};")
                items.append(f"#[cfg(not({cfg}))] const {name}: &str = {self.literal()};")
            case 3:
                return f"concat!({text}, 7, 'c', line!(), file!(), module_path!())"
            case 4:
                return f"concat!({text}, stringify!({self.expression()}))"
            case _:
                return text
        return name

    def sdk_call(self, prefix, message):
        macro = self.pick(*SHAPES)
        return f"{prefix}{macro}!({SHAPES[macro].format(c=self.pick(*CONDITIONS), m=message)})"

    def add_wrapper(self):
        name, cfg = self.fresh("wrap"), self.predicate()

        def use(message):
            if self.wrappers and self.random.random() < 0.4:
                return f"$crate::{self.pick(*self.wrappers)}!({message})"
            return self.sdk_call("$crate::sdk::", f'concat!("{name} ", {message})')

        export = f"#[macro_export] macro_rules! {name}"
        self.library.append(
            self.pick(
                f"{export} {{ ($m:literal) => {{ {use('$m')} }}; }}",
                f"{export} {{ ($a:ident) => {{}};"
                f" ($($m:expr),* $(,)?) => {{{{ $({use('$m')};)* }}}} }}",
                f"{export} {{ (@in $m:tt) => {{ {use('$m')} }};"
                f" ($($t:tt)+) => {{ $crate::{name}!(@in $($t)+) }} }}",
                f"#[cfg({cfg})] {export} {{ ($m:expr) => {{ {use('$m')} }} }}\n"
                f"#[cfg(not({cfg}))] {export} {{ ($m:expr) => {{ () }} }}",
                f"{export} {{ ($m:expr) => {{{{ #[cfg({cfg})] {use('$m')}; }}}} }}",
            )
        )
        self.wrappers.append(name)

    def call(self, items):
        alias = self.fresh("alias")
        match self.random.randrange(7):
            case 0:
                items.append(f"use {self.name}::{{{self.pick(*self.wrappers)} as {alias}}};")
                return f"{alias}!({self.literal()})"
            case 1:
                return f"{self.name}::{self.pick(*self.wrappers)}!({self.literal()})"
            case 2:
                items.append(f"mod {alias} {{ pub use antithesis_sdk::prelude::*; }}")
                return self.sdk_call(f"{alias}::", self.message(items))
            case 3:
                fragment = self.pick("$($c:expr),*", "$($c:tt)*")
                body = self.sdk_call("antithesis_sdk::", f'concat!("{alias} ", stringify!($($c)*))')
                items.append(f"macro_rules! {alias} {{ ({fragment}) => {{ {body} }} }}")
                return f"{alias}!({self.expression()})"
            case _:
                return self.sdk_call(self.pick("", "antithesis_sdk::"), self.message(items))

    def statement(self, items, depth):
        call, cfg = self.call(items), self.predicate()
        inner = self.block(depth - 1) if depth > 0 and self.random.random() < 0.4 else "{}"
        return self.pick(
            f"{call}; {inner}",
            f"#[cfg({cfg})] {call}; {inner}",
            f"#[cfg({cfg})] if false {inner} else {{ {call}; }}",
            f"match 1 {{ #[cfg({cfg})] 0 => {call}, _ => {inner} }}",
            f"let _ = vec![{inner}, {call}];",
            f"#[cfg({cfg})] fn {self.fresh('f')}<A, B>() where A: Fn(B) {{ {call}; }} {inner}",
            f"let _ = |a: u8, b: u8| {call}; /* {self.sdk_call('', '1')} */ {inner}",
        )

    def block(self, depth):
        items = []
        statements = [self.statement(items, depth) for _ in range(self.random.randint(1, 4))]
        return "{\n" + "\n".join(items + statements) + "\n}"

    def files(self):
        for _ in range(4):
            self.add_wrapper()
        files = {}
        main = [f"#![allow(warnings)]\nuse {{antithesis_sdk::prelude::*, {self.name} as _}};"]
        for _ in range(4):
            name = self.fresh("part")
            text = f"use super::*;\nfn never() {self.block(2)}\n"
            main.append(self.pick("", "", f"#[cfg({self.predicate()})]"))
            path = self.pick(None, f"src/{name}.rs", f"src/{name}/mod.rs")
            main.append(f"mod {name};" if path else f"mod {name} {{\n{text}}}")
            if path:
                files[path] = text
        return files | {
            "src/main.rs": "\n".join([*main, "fn main() { antithesis_init(); }\n"]),
            "src/lib.rs": "\n".join(["#![allow(warnings)]", *self.library, ""]),
            "Cargo.toml": f'[package]\nname = "{self.name}"\nedition = "2021"\n'
            '[features]\ndefault = ["on"]\non = []\noff = []\n'
            '[dependencies]\nantithesis_sdk = "=0.4.0"\n',
        }
