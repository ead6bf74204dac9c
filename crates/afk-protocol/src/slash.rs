//! The slash commands: one table for every front end.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

macro_rules! slash_commands {
    ($($variant:ident $name:literal $arguments:literal $summary:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
        #[serde(rename_all = "kebab-case")]
        pub enum Slash { $($variant),* }

        impl Slash {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Without its slash.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }

            pub fn arguments(self) -> &'static str {
                match self { $(Self::$variant => $arguments),* }
            }

            pub fn summary(self) -> &'static str {
                match self { $(Self::$variant => $summary),* }
            }
        }
    };
}

slash_commands! {
    Help "help" "" "List the commands and keys";
    Model "model" "[MODEL]" "Switch the model";
    Runtime "runtime" "[NAME]" "Hand the session to another agent program";
    Effort "effort" "[LEVEL]" "Set how hard the model thinks";
    Mode "mode" "[MODE]" "Switch the permission mode";
    Plan "plan" "[TASK | approve]" "Plan before anything changes";
    Compact "compact" "[tools | FOCUS]" "Summarise, or drop old tool output";
    Clear "clear" "" "Start afresh; files stay as they are";
    Rewind "rewind" "[undo]" "Take back messages, file changes or both";
    Resume "resume" "[NAME | ID]" "Open a saved session";
    Continue "continue" "" "Finish a turn that was cut short";
    Fork "fork" "[NAME]" "Go on in a branch of this session";
    Name "name" "NAME" "Name this session";
    Diff "diff" "" "Show what this session has changed";
    Ship "ship" "[--check CMD] [MESSAGE]" "Prove this session's changes and land them";
    Output "output" "" "Show the last tool call's whole output";
    Cost "cost" "" "Show tokens, time and cost";
    Status "status" "" "Show the model, sandbox and context";
    Export "export" "[FILE | md | json | html]" "Save the conversation to a file";
    AddDir "add-dir" "PATH" "Let the agent work in another folder too";
    Permissions "permissions" "" "Review and revoke what you have allowed";
    Init "init" "" "Have the agent write an AGENTS.md";
    Exit "exit" "" "Leave; the session is saved";
}

impl Slash {
    pub fn named(name: &str) -> Option<Self> {
        let name = if name.eq_ignore_ascii_case("quit") { "exit" } else { name };
        Self::ALL.iter().copied().find(|command| command.name().eq_ignore_ascii_case(name))
    }

    /// The name and arguments of a line that is written as a command. A path such as `/tmp/x` is not.
    pub fn split(line: &str) -> Option<(&str, &str)> {
        let line = line.strip_prefix('/')?.trim_end();
        let (name, arguments) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let is_name = name.chars().all(|c| c.is_alphanumeric() || "-_:".contains(c));
        is_name.then_some((name, arguments.trim_start()))
    }
}
