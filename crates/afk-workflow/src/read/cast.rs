//! Deciding which role takes each stage. A stage may name one, describe one in place, or change the one it names.

use afk_protocol::workflow::{Node, Role};

use crate::error::hint;
use crate::spec::{Named, RoleSpec, StageSpec};

pub(super) struct Cast<'a> {
    declared: &'a Named<RoleSpec>,
    /// Those that take a stage, in the order in which the flow reaches them.
    playing: Named<RoleSpec>,
    /// Declared roles that a stage has drawn on.
    used: Vec<&'a str>,
}

impl<'a> Cast<'a> {
    pub(super) fn new(declared: &'a Named<RoleSpec>) -> Self {
        Self { declared, playing: Named::default(), used: Vec::new() }
    }

    /// The role's name, and whether it starts each visit afresh.
    pub(super) fn assign(
        &mut self,
        stage_name: &str,
        stage: &'a StageSpec,
    ) -> Result<(String, bool), String> {
        let name = stage.role.as_deref().or(stage.agent.as_deref()).unwrap_or(Role::MAIN);
        let declared = self.declared.get(name);
        if declared.is_none() && stage.role.is_some() && name != Role::MAIN {
            let known = self.declared.names().filter(|name| *name != Role::MAIN).chain([Role::MAIN]);
            return Err(format!("unknown role `{name}`; {}", hint(name, known)));
        }
        self.used.push(name);
        let base = declared.cloned().unwrap_or_default();
        let spec = stage.traits().over(&base);
        let is_fresh = !spec.session.unwrap_or(spec.readonly != Some(true));

        let spec = identity(spec);
        let is_named_for_agent = stage.role.is_none() && name != Role::MAIN;
        let is_free = self.playing.get(name).is_none_or(|other| *other == spec);
        let owns_name = is_free && (is_named_for_agent || spec == identity(base));
        let name = if owns_name { name.to_owned() } else { self.variant(name, stage_name, &spec) };
        if self.playing.get(&name).is_none() {
            self.playing.0.push((name.clone(), spec));
        }
        Ok((name, is_fresh))
    }

    /// Stages that change a role in the same way share the result, and so its memory.
    fn variant(&self, role: &str, stage: &str, spec: &RoleSpec) -> String {
        let prefix = format!("{role}/");
        let same = self.playing.0.iter().find(|(name, other)| name.starts_with(&prefix) && other == spec);
        same.map_or_else(|| prefix + stage, |(name, _)| name.clone())
    }

    /// The roles, with the first that writes renamed to [`Role::MAIN`] in them and in `nodes`.
    pub(super) fn finish(mut self, nodes: &mut [Node], warnings: &mut Vec<String>) -> Named<RoleSpec> {
        let unused = self.declared.names().filter(|name| *name != Role::MAIN && !self.used.contains(name));
        warnings.extend(unused.map(|name| format!("role `{name}` is used by no stage")));

        let declared_main = self.declared.get(Role::MAIN);
        let is_main_playing = self.playing.get(Role::MAIN).is_some();
        let writer = self.playing.0.iter().find(|(_, spec)| spec.readonly != Some(true)).cloned();
        // A `main` that was described on purpose stays, and one stage's own settings must not spread to others.
        let may_be_main = |(name, _): &(String, RoleSpec)| {
            !is_main_playing || declared_main.is_none() && self.declared.get(name).is_some()
        };
        let mut main = declared_main.cloned().unwrap_or_default();
        if let Some((name, spec)) = writer.filter(may_be_main) {
            for node in nodes.iter_mut().filter(|node| node.role == name) {
                node.role = Role::MAIN.to_owned();
            }
            self.playing.0.retain(|(other, _)| *other != name);
            main = spec.over(&main);
        }
        self.playing.overlay(Named(vec![(Role::MAIN.to_owned(), main)]), |main, _| main);
        self.playing
    }
}

/// What makes two roles the same. Freshness belongs to the node.
fn identity(spec: RoleSpec) -> RoleSpec {
    RoleSpec { session: None, readonly: spec.readonly.filter(|readonly| *readonly), ..spec }
}
