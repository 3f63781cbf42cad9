//! The rule format and the built-in rules of balk.

mod id;
#[doc(hidden)]
pub mod lists;
mod schema;

#[doc(hidden)]
pub use id::RuleId;
pub use schema::{
    Agent, Choice, FORMAT_VERSION, FileUse, FileVerb, Finder, Format, Given, Harm, Language,
    NamedResource, Patterns, PrintedSecret, Program, Queries, Request, ResourceKind, Rest, Rule,
    Source, Switch, Term, Tool, Wrapper, check,
};

/// Each file's area and name, then its tool.
/// As an array it has a section of its own, which the linker keeps away from the hot data.
static TOOLS: [u8; TOOLS_LENGTH] = *include_bytes!(concat!(env!("OUT_DIR"), "/tools.bin"));
static TRIMMED_TOOLS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/trimmed-tools.bin"));
include!(concat!(env!("OUT_DIR"), "/index.rs"));

/// The built-in file `<area>/<name>.toml`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RuleFile {
    pub area: &'static str,
    pub name: &'static str,
    pub tool: Tool,
}

/// Every built-in file, by area and name.
pub fn files() -> impl Iterator<Item = RuleFile> {
    let mut rest = &TOOLS[..];
    std::iter::from_fn(move || {
        let ((area, name, tool), after) = postcard::take_from_bytes(rest).ok()?;
        rest = after;
        Some(RuleFile { area, name, tool })
    })
}

/// The built-in tools that describe a program. Only these are decoded.
pub fn tools(program: &str) -> impl Iterator<Item = Tool> + use<> {
    offsets_of_program(program).iter().map(|&(offset, _)| first_tool(&TOOLS[offset..]))
}

/// As [`tools`], but quicker: the program's names and the rules' examples are left empty.
#[doc(hidden)]
pub fn trimmed_tools(program: &str) -> impl Iterator<Item = Tool> + use<> {
    offsets_of_program(program).iter().map(|&(_, offset)| first_tool(&TRIMMED_TOOLS[offset..]))
}

/// The built-in rule with this id.
pub fn rule(id: &str) -> Option<Rule> {
    first_tool(&TOOLS[offset_of_rule(id)?..]).rules.into_iter().find(|rule| rule.id == id)
}

fn first_tool(bytes: &[u8]) -> Tool {
    postcard::from_bytes(bytes).expect("the build script wrote a tool here")
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILE: &str = r#"
        [program]
        names = ["shopctl"]

        [[rule]]
        id = "shopctl.close"
        when = "close <name>"
        effect = "ask"
        does = "closes the shop"
        stops = ["shopctl close north"]
        passes = ["shopctl open north"]
    "#;

    fn checked(text: &str) -> Result<(), String> {
        check(&toml::from_str(text).unwrap(), |id| rule(id).is_some())
    }

    #[test]
    fn a_fault_in_a_file_is_named() {
        assert_eq!(checked(FILE), Ok(()));
        for (right, wrong, cause) in [
            ("[program]", "version = 2\n[program]", "version 2"),
            ("[\"shopctl\"]", "[]", "`names` is missing"),
            ("[\"shopctl\"]", "[\"./shopctl\"]", "no folder"),
            ("shopctl.close", "terraform.destroy", "another rule has this id"),
            ("shopctl.close", "Close", "an id is"),
            ("close <name>", " ", "is empty"),
            ("close <name>", "close <shop>", "placeholder"),
            ("close <name>", "close| now", "empty alternative"),
            ("close <name>", "close !now", "use `unless`"),
            ("close <name>", "close $ now", "after `$`"),
            ("close <name>", "--force|close", "mixes options and operands"),
            ("[\"shopctl open north\"]", "[]", "needs an example"),
        ] {
            let fault = checked(&FILE.replace(right, wrong)).unwrap_err();
            assert!(fault.contains(cause), "{wrong}: {fault}");
        }
    }

    #[test]
    fn everything_in_the_catalog_can_be_looked_up() {
        assert_eq!(files().last().map(|file| file.area), Some("wrappers"));
        let ids = |tool: &Tool| Vec::from_iter(tool.rules.iter().map(|rule| rule.id.clone()));
        for RuleFile { tool, .. } in files() {
            for name in &tool.program.names {
                assert!(tools(name).any(|found| found.program.names == tool.program.names));
                assert!(trimmed_tools(name).any(|found| ids(&found) == ids(&tool)));
            }
            for Rule { id, does, .. } in tool.rules {
                assert_eq!(rule(&id).map(|found| found.does), Some(does));
            }
        }
    }
}
