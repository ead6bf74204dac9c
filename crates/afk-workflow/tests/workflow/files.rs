//! Which files are read, and how.

use std::os::unix::fs::symlink;

use afk_workflow::skills;
use serde_json::json;

use crate::project::{Project, assert_has, flow_of};

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let manifest =
        "{ // ours\n\"name\": \"p\", \"workflows\": {\"w\": {\"steps\": {\"a\": {\"prompt\": \"a.md\"},}}}}";
    let savers: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.into(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for save in savers {
        let project = Project::new(json!({ "plugins": ["p"] }));
        project.write("p/afk-dev.plugin.json", save(manifest)).write("p/a.md", save("één\ntwee\n"));
        assert_eq!(flow_of(&project.load().workflow).nodes[0].prompt, "één\ntwee");
    }
}

#[test]
fn a_prompt_cannot_be_a_secret_or_lie_outside() {
    for (path, cause) in [
        ("../other.md", "outside the project"),
        ("out.md", "outside the project"),
        (".env.local", "secrets"),
        ("env.md", "secrets"),
        (".git/config", "`.git`"),
        ("big.md", "256 KiB"),
        (".", "not a regular file"),
    ] {
        let project = Project::new(json!({ "workflow": { "stages": { "a": { "prompt": path } } } }));
        project.write("../other.md", "x").write(".env.local", "x").write(".git/config", "x");
        project.write("big.md", vec![b'x'; 256 * 1024 + 1]);
        symlink("../other.md", project.root.join("out.md")).unwrap();
        symlink(".env.local", project.root.join("env.md")).unwrap();
        assert_has(&project.refusal(), cause);
    }
}

#[test]
fn a_plugin_outside_loads_once_it_is_allowed() {
    let mut project = Project::new(json!({ "plugins": ["../shared"] }));
    project.plugin("../shared", json!({ "name": "shared", "workflows": { "w": { "steps": { "a": {} } } } }));
    assert_has(&project.refusal(), "outside the project");
    project.outside.push(project.root.join("../shared"));
    assert_eq!(project.load().workflow.name, "w");
}

#[test]
fn skills_are_found_by_name_or_path_and_say_where_they_are() {
    let project = Project::new(json!({ "plugins": ["p"] }));
    project.plugin("p", json!({ "name": "p", "skills": [{ "name": "b", "path": "kept/there" }] }));
    let folders = ["p/skills/a", "p/kept/there", ".afk/skills/c", ".claude/skills/d", "any/e"];
    for folder in folders {
        project.write(&format!("{folder}/SKILL.md"), format!("---\nname: hidden\n---\nBody of {folder}."));
    }
    let text = skills(project.sources(), &["a", "b", "c", "d", "any/e", "a"].map(String::from)).unwrap();
    for folder in folders {
        assert_has(&text, &format!("`{folder}`.\n\nBody of {folder}."));
    }
    assert!(!text.contains("hidden"));
    assert_eq!(text.matches("# Skill").count(), 5);
    assert_has(&skills(project.sources(), &["z".into()]).unwrap_err().to_string(), "no skill `z`");
    assert_eq!(skills(project.sources(), &[]).unwrap(), "");
}
