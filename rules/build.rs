//! Checks `<area>/<tool>.toml` and compiles the files into the library.
//!
//! The tools become one block of bytes and each lookup a `match`, so the size of the catalog
//! costs nothing at start-up: there is no table to build and no pointer to relocate.

#[allow(dead_code)]
#[path = "src/schema/mod.rs"]
mod schema;

use std::{collections::BTreeMap, env, error::Error, fmt::Write, fs, path::PathBuf, process};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The folder whose files hold lists of names instead of a tool.
const LISTS: &str = "lists";

#[derive(Default)]
struct Catalog {
    bytes: Vec<u8>,
    /// The same tools without what no call is matched against.
    trimmed_bytes: Vec<u8>,
    /// Each tool's offsets into `bytes` and `trimmed_bytes`.
    by_program: BTreeMap<String, Vec<(usize, usize)>>,
    /// Offsets into `bytes`.
    by_rule: BTreeMap<String, usize>,
    /// The ids of the rules that only the `strict` preset turns on.
    strict_rules: Vec<String>,
}

fn main() {
    println!("cargo::rerun-if-changed=.");
    if let Err(error) = build() {
        eprintln!("{error}");
        process::exit(1);
    }
}

fn build() -> Result<()> {
    let mut catalog = Catalog::default();
    for (area, name) in toml_files()?.into_iter().filter(|(area, _)| area != LISTS) {
        catalog.add(&area, &name).map_err(|error| format!("rules/{area}/{name}.toml: {error}"))?;
    }
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("index.rs"), catalog.index()?)?;
    fs::write(out.join("lists.rs"), lists()?)?;
    fs::write(out.join("ids.rs"), catalog.ids()?)?;
    fs::write(out.join("trimmed-tools.bin"), catalog.trimmed_bytes)?;
    Ok(fs::write(out.join("tools.bin"), catalog.bytes)?)
}

/// The area and the name of each file, sorted.
fn toml_files() -> Result<Vec<(String, String)>> {
    let mut files = Vec::new();
    for area in fs::read_dir(".")? {
        let area = area?.file_name().to_string_lossy().into_owned();
        for file in fs::read_dir(&area).into_iter().flatten() {
            if let Some(name) = file?.file_name().to_string_lossy().strip_suffix(".toml") {
                files.push((area.clone(), name.to_owned()));
            }
        }
    }
    files.sort();
    Ok(files)
}

/// A `NameList` constant for each key in `lists/*.toml`.
fn lists() -> Result<String> {
    let mut code = String::new();
    for (_, file) in toml_files()?.into_iter().filter(|(area, _)| area == LISTS) {
        let path = format!("{LISTS}/{file}.toml");
        let lists: BTreeMap<String, Vec<String>> = toml::from_str(&fs::read_to_string(&path)?)
            .map_err(|error| format!("rules/{path}: {error}"))?;
        for (key, entries) in lists {
            let tests: Vec<String> = entries.iter().map(|entry| test_for(entry)).collect();
            writeln!(
                code,
                "pub const {}: NameList = NameList {{ lines: {:?}, contains: |name| {} }};",
                key.to_ascii_uppercase(),
                entries.join("\n"),
                tests.join(" || "),
            )?;
        }
    }
    Ok(code)
}

/// The Rust expression that holds `name` against one entry of a list.
fn test_for(entry: &str) -> String {
    match (entry.strip_prefix('*'), entry.strip_suffix('*')) {
        (Some(end), _) => format!("name.ends_with({end:?})"),
        (_, Some(start)) => format!("name.starts_with({start:?})"),
        _ => format!("name == {entry:?}"),
    }
}

fn encoded(value: &impl serde::Serialize) -> Result<Vec<u8>> {
    Ok(postcard::to_allocvec(value).map_err(|error| error.to_string())?)
}

/// Names and examples are most of a file's strings, and each string costs a call an allocation.
fn trimmed(mut tool: schema::Tool) -> schema::Tool {
    tool.program.names.clear();
    for rule in &mut tool.rules {
        rule.given = schema::Given::default();
        rule.stops.clear();
        rule.passes.clear();
    }
    tool
}

impl Catalog {
    fn add(&mut self, area: &str, name: &str) -> Result<()> {
        let tool: schema::Tool =
            toml::from_str(&fs::read_to_string(format!("{area}/{name}.toml"))?)?;
        schema::check(&tool, |id| self.by_rule.contains_key(id))?;
        self.bytes.extend(encoded(&(area, name))?);
        let offsets = (self.bytes.len(), self.trimmed_bytes.len());
        for program in &tool.program.names {
            self.by_program.entry(program.clone()).or_default().push(offsets);
        }
        self.by_rule.extend(tool.rules.iter().map(|rule| (rule.id.clone(), self.bytes.len())));
        let strict_rules = tool.rules.iter().filter(|rule| rule.strict);
        self.strict_rules.extend(strict_rules.map(|rule| rule.id.clone()));
        self.bytes.extend(encoded(&tool)?);
        self.trimmed_bytes.extend(encoded(&trimmed(tool))?);
        Ok(())
    }

    /// A constant for each id: `git.reset-hard` becomes `RuleId::GIT_RESET_HARD`.
    fn ids(&self) -> Result<String> {
        let mut code = "impl RuleId {\n".to_owned();
        for id in self.by_rule.keys() {
            let name = id.to_ascii_uppercase().replace(['.', '-'], "_");
            writeln!(code, "pub const {name}: RuleId = RuleId(Cow::Borrowed({id:?}));")?;
        }
        writeln!(code, "}}")?;
        writeln!(code, "const STRICT_RULES: &[&str] = &{:?};", self.strict_rules)?;
        Ok(code)
    }

    fn index(&self) -> Result<String> {
        let mut code = String::new();
        writeln!(code, "fn offsets_of_program(name: &str) -> &'static [(usize, usize)] {{")?;
        writeln!(code, "match name {{")?;
        for (name, offsets) in &self.by_program {
            writeln!(code, "{name:?} => &{offsets:?},")?;
        }
        writeln!(code, "_ => &[] }} }}")?;
        writeln!(code, "const TOOLS_LENGTH: usize = {};", self.bytes.len())?;
        writeln!(code, "fn offset_of_rule(id: &str) -> Option<usize> {{ match id {{")?;
        for (id, offset) in &self.by_rule {
            writeln!(code, "{id:?} => Some({offset}),")?;
        }
        writeln!(code, "_ => None }} }}")?;
        Ok(code)
    }
}
