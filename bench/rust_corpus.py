"""Writes a Cargo workspace in which every crate reaches the SDK."""

from pathlib import Path

FILES_IN_CRATE = 20
CHECKS = """\
pub use antithesis_sdk as sdk;

#[macro_export]
macro_rules! holds {
    ($condition:expr, $what:literal) => {
        $crate::sdk::assert_always!($condition, concat!("invariant: ", $what))
    };
}
"""
FUNCTION = """
/// Sums the lengths of the names that start with `prefix`.
pub fn total_{n}(names: &[String], prefix: &str) -> Result<usize, String> {{
    let mut total = {n};
    for (index, name) in names.iter().enumerate().filter(|(_, name)| name.starts_with(prefix)) {{
        match name.len() {{
            0 => return Err(format!("name {{index}} is empty")),
            length => total += length,
        }}
    }}
    {check}
    Ok(total)
}}
"""


def write_workspace(folder: Path, count: int) -> set[str]:
    """Of `count` modules, 1 in 20 asserts. Gives the messages."""
    crates = [f"part{n}" for n in range(count // FILES_IN_CRATE)]
    files = {"Cargo.toml": '[workspace]\nmembers = ["crates/*"]\n'}
    messages = set()

    def add_crate(name: str, dependencies: list[str], root: str, text: str) -> None:
        head = f'[package]\nname = "{name}"\nedition = "2021"\n[dependencies]\n'
        files[f"crates/{name}/Cargo.toml"] = head + "\n".join(dependencies) + "\n"
        files[f"crates/{name}/src/{root}"] = text

    add_crate("checks", ['antithesis_sdk = "0.4"'], "lib.rs", CHECKS)
    uses = "".join(f"use {name} as _;\n" for name in crates)
    add_crate("app", [f'{n}.path = "../{n}"' for n in crates], "main.rs", uses + "fn main() {}\n")
    for name in crates:
        modules = "".join(f"pub mod m{n};\n" for n in range(FILES_IN_CRATE))
        add_crate(name, ['checks.path = "../checks"'], "lib.rs", modules)
        for module in range(FILES_IN_CRATE):
            text = ""
            for n in range(50):
                check = ""
                if module == 0:
                    check = f'checks::holds!(total >= {n}, "{name} {n}");'
                    messages.add(f"invariant: {name} {n}")
                text += FUNCTION.format(n=n, check=check)
            files[f"crates/{name}/src/m{module}.rs"] = text
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    return messages
