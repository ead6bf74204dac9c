//! A project on disk, and a run of one of its flows.

use std::fs;
use std::path::PathBuf;

use afk_protocol::workflow::{Assignment, Course, Entry, Flow, Workflow};
use afk_protocol::{CheckResult, Exit};
use afk_workflow::{Loaded, Next, PipelineSettings, PluginRef, Sources, WorkflowSettings, load, next};
use serde_json::Value;
use tempfile::TempDir;

pub(crate) const TASK: &str = "Add a sum";

pub(crate) struct Project {
    _folder: TempDir,
    pub root: PathBuf,
    pub plugins: Vec<PluginRef>,
    pub workflow: Option<WorkflowSettings>,
    pub pipeline: PipelineSettings,
    pub outside: Vec<PathBuf>,
}

impl Project {
    pub(crate) fn new(settings: Value) -> Self {
        let folder = TempDir::new().expect("a temporary folder");
        let root = folder.path().canonicalize().expect("a real path").join("my project");
        fs::create_dir(&root).expect("a project");
        let part = |key: &str| settings[key].clone();
        Self {
            _folder: folder,
            root,
            plugins: serde_json::from_value::<Option<_>>(part("plugins"))
                .expect("plugins")
                .unwrap_or_default(),
            workflow: serde_json::from_value(part("workflow")).expect("any workflow is readable"),
            pipeline: serde_json::from_value::<Option<_>>(part("pipeline"))
                .expect("limits")
                .unwrap_or_default(),
            outside: Vec::new(),
        }
    }

    pub(crate) fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().expect("a parent")).expect("a folder");
        fs::write(path, content).expect("a file");
        self
    }

    pub(crate) fn plugin(&self, folder: &str, manifest: Value) -> &Self {
        self.write(&format!("{folder}/afk-dev.plugin.json"), manifest.to_string())
    }

    pub(crate) fn sources(&self) -> Sources<'_> {
        let Self { root, plugins, workflow, pipeline, outside, .. } = self;
        Sources { root, plugins, workflow: workflow.as_ref(), pipeline, outside }
    }

    pub(crate) fn load(&self) -> Loaded {
        load(self.sources(), None, &[]).expect("a workflow")
    }

    pub(crate) fn refusal(&self) -> String {
        load(self.sources(), None, &[]).expect_err("a refusal").to_string()
    }
}

pub(crate) fn flow_of(workflow: &Workflow) -> &Flow {
    match &workflow.course {
        Course::Flow(flow) => flow,
        Course::Program(_) => panic!("not a flow"),
    }
}

pub(crate) fn checks(code: i32) -> Entry {
    let (command, excerpt) = ("make test".to_owned(), "what it printed".to_owned());
    let result =
        CheckResult { command, exit: Exit::Code(code), duration_ms: 1, excerpt, log: None, tests: None };
    Entry::Checks { results: vec![result] }
}

#[track_caller]
pub(crate) fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}

pub(crate) struct Run {
    pub workflow: Workflow,
    pub journal: Vec<Entry>,
}

impl Run {
    pub(crate) fn new(settings: Value) -> Self {
        Self { workflow: Project::new(settings).load().workflow, journal: Vec::new() }
    }

    pub(crate) fn next(&self) -> Next {
        next(&self.workflow, flow_of(&self.workflow), TASK, &self.journal)
    }

    /// Takes the turn that must be due at `node`.
    #[track_caller]
    pub(crate) fn turn(&mut self, node: &str, output: &str, route: Option<&str>) -> (Assignment, String) {
        let Next::Turn { assignment, prompt } = self.next() else { panic!("no turn: {:?}", self.next()) };
        assert_eq!(assignment.node, node);
        let (output, route) = (output.to_owned(), route.map(str::to_owned));
        self.journal.push(Entry::Turn { assignment: assignment.clone(), output, route });
        (assignment, prompt)
    }

    #[track_caller]
    pub(crate) fn check(&mut self, code: i32) {
        assert_eq!(self.next(), Next::Checks);
        self.journal.push(checks(code));
    }

    #[track_caller]
    pub(crate) fn assert_stop(&self, id: &str, successful: bool) {
        let Next::Stop(reason) = self.next() else { panic!("no stop: {:?}", self.next()) };
        assert_eq!((reason.id.as_str(), reason.successful), (id, successful));
    }
}
