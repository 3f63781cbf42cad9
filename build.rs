//! Links the binary so that it starts sooner: the hook runs before every command.

use std::{env::var, error::Error, fs, path::Path};

const HOT_FUNCTIONS: &str = "packaging/hot-functions.txt";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-changed={HOT_FUNCTIONS}");
    let is = |name, value| var(name).is_ok_and(|found| found == value);
    let is_glibc = is("CARGO_CFG_TARGET_OS", "linux") && is("CARGO_CFG_TARGET_ENV", "gnu");
    if !is_glibc || !is("PROFILE", "release") {
        return Ok(());
    }
    let is_static = var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|all| all.contains("crt-static"));
    if !is_static {
        // At a fixed address there are no ten thousand relocations to apply.
        println!("cargo::rustc-link-arg-bins=-no-pie");
        // One shared library fewer to load.
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    }
    if is("CARGO_CFG_TARGET_ARCH", "x86_64") && has_default_linker() {
        let script = Path::new(&var("OUT_DIR")?).join("hot-functions.ld");
        fs::write(&script, linker_script(&fs::read_to_string(HOT_FUNCTIONS)?))?;
        println!("cargo::rustc-link-arg-bins=-T{}", script.display());
    }
    Ok(())
}

/// Other linkers, such as mold and gold, reject a script that only adds to the default layout.
fn has_default_linker() -> bool {
    let flags = var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    var("RUSTC_LINKER").is_err() && !flags.contains("link")
}

/// Puts the code of an ordinary call into one block of 2 MB, and its constants into another.
/// The call then faults fewer pages in, and `src/hook/page_cache.rs` makes each block a huge page.
/// A name that no longer exists does no harm. `.plt` stays where it is, since GNU ld cannot move it.
fn linker_script(hot_functions: &str) -> String {
    let sections = |kind: &str| -> String {
        let names = hot_functions.lines().filter(|line| !line.starts_with('#'));
        names.map(|name| format!(".{kind}.{name} .{kind}.unlikely.{name}\n")).collect()
    };
    let (code, jump_tables) = (sections("text"), sections("rodata"));
    format!(
        "SECTIONS {{
            .text.hot : ALIGN(2M) {{
                *libtree_sitter_bash*:*(.text .text.*)
                *({code})
                *crt*.o(.text) KEEP(*(SORT_NONE(.init))) *(.iplt) *libgcc_eh.a:*(.text)
                *libc.a:*(.text .text.avx .text.evex)
            }}
        }} INSERT BEFORE .text;
        SECTIONS {{
            .rodata.hot : {{
                *libc.a:*(.rodata .rodata.*) *libgcc_eh.a:*(.rodata .rodata.*)
                *({jump_tables})
                *.rcgu.o(.rodata.str* .rodata.cst* .rodata..L* .rodata.*serde_json* .rodata.*DIGITS*)
                *libtree_sitter-*:*(.rodata .rodata.*) *libtree_sitter_bash*:*(.rodata .rodata.*)
            }}
        }} INSERT BEFORE .rodata;"
    )
}
