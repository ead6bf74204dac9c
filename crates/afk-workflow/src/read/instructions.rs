//! Agents and skills, as text for a system prompt.

use std::path::PathBuf;

use super::files::is_present;
use super::library::Library;
use super::plugin::Plugin;
use crate::WorkflowError;
use crate::spec::RoleSpec;

const SKILL_FILE: &str = "SKILL.md";

pub(super) fn of_role(
    library: &Library,
    owner: Option<&Plugin>,
    role: &RoleSpec,
) -> Result<String, WorkflowError> {
    let agent = role.agent.as_deref().map(|name| agent(library, owner, name)).transpose()?;
    let skills = skills(library, owner, role.skills.as_deref().unwrap_or_default())?;
    Ok(format!("{}\n\n{skills}", agent.unwrap_or_default()).trim().to_owned())
}

/// A name that no plugin has is one of a runtime's own agents, such as `build`.
fn agent(library: &Library, owner: Option<&Plugin>, name: &str) -> Result<String, WorkflowError> {
    let usual = format!("agents/{name}.md");
    for plugin in library.in_reach(owner) {
        let declared = plugin.manifest.agents.iter().find(|agent| agent.name == name);
        if let Some(path) = declared.map(|agent| &agent.path).or(plugin.has(&usual).then_some(&usual)) {
            return Ok(body(&plugin.read(path, &library.files)?).to_owned());
        }
    }
    Ok(String::new())
}

pub(super) fn skills(
    library: &Library,
    owner: Option<&Plugin>,
    names: &[String],
) -> Result<String, WorkflowError> {
    let (mut seen, mut sections) = (Vec::new(), Vec::new());
    for name in names {
        let path = find_skill(library, owner, name).ok_or_else(|| {
            let hint = format!("put it in .afk/skills/{name}/{SKILL_FILE}, or give the path of its folder");
            library.missing("skill", name, hint)
        })?;
        let file = if path.is_dir() { path.join(SKILL_FILE) } else { path };
        let real = library.files.resolve(&file)?;
        if seen.contains(&real) {
            continue;
        }
        let text = library.files.read(&file)?;
        let folder = library.files.shown(real.parent().unwrap_or(&real)).display();
        sections.push(format!(
            "# Skill: {name}\n\nThe files that this skill mentions are in `{folder}`.\n\n{}",
            body(&text)
        ));
        seen.push(real);
    }
    Ok(sections.join("\n\n"))
}

fn find_skill(library: &Library, owner: Option<&Plugin>, name: &str) -> Option<PathBuf> {
    let root = &library.files.root;
    let in_folder = |folder: PathBuf| Some(folder.join(name).join(SKILL_FILE)).filter(|it| is_present(it));
    let in_plugin = |plugin: &Plugin| {
        let folder = plugin.folder()?;
        match plugin.manifest.skills.iter().find(|skill| skill.name == name) {
            Some(skill) => Some(folder.join(&skill.path)),
            None => in_folder(folder.join("skills")),
        }
    };
    let mut bases = owner.and_then(Plugin::folder).into_iter().chain([root.as_path()]);
    (library.in_reach(owner).find_map(in_plugin))
        .or_else(|| in_folder(root.join(".afk/skills")))
        .or_else(|| in_folder(root.join(".claude/skills")))
        .or_else(|| bases.find_map(|base| Some(base.join(name)).filter(|it| is_present(it))))
}

/// The text after its front matter.
fn body(text: &str) -> &str {
    let mut lines = text.split_inclusive('\n');
    let is_fence = |line: &str| line.trim_end() == "---";
    let mut end = match lines.next() {
        Some(first) if is_fence(first) => first.len(),
        _ => return text.trim(),
    };
    for line in lines {
        end += line.len();
        if is_fence(line) {
            return text[end..].trim();
        }
    }
    text.trim()
}
