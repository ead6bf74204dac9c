//! Handing a link to the desktop.

use std::process::{Command, Stdio};

use crate::{Context, ui};

/// The console's manifest claims it for the installed app.
pub(crate) const APP_SCHEME: &str = "web+afk";

const IS_MAC: bool = cfg!(target_os = "macos");

/// Whether the desktop has a program for links to the installed app.
pub(crate) fn has_app(context: &Context) -> bool {
    let answer = match IS_MAC {
        true => {
            let ask = format!(
                "ObjC.import('AppKit'); const link = $.NSURL.URLWithString('{APP_SCHEME}:'); \
                 $.NSWorkspace.sharedWorkspace.URLForApplicationToOpenURL(link).path.js"
            );
            command(context, "osascript").args(["-l", "JavaScript", "-e", &ask]).output()
        }
        false => command(context, "xdg-mime")
            .args(["query", "default", &format!("x-scheme-handler/{APP_SCHEME}")])
            .output(),
    };
    answer.is_ok_and(|answer| answer.status.success() && !answer.stdout.trim_ascii().is_empty())
}

/// Does not wait, since the opener may be the browser itself.
pub(crate) fn show(context: &Context, url: &str) {
    use std::os::unix::process::CommandExt;
    let chosen = context.env.get("BROWSER").filter(|_| url.starts_with("http"));
    let opener = chosen.unwrap_or(if IS_MAC { "open" } else { "xdg-open" });
    // In a group of its own, so that Ctrl+C ends the console and not the browser.
    match command(context, opener).arg(url).stdout(Stdio::null()).process_group(0).spawn() {
        Ok(mut child) => drop(std::thread::spawn(move || child.wait())),
        Err(error) => ui::warn(&format!("cannot start {opener}, so open the link yourself: {error}")),
    }
}

/// A browser has no use for the keys to models.
fn command(context: &Context, program: &str) -> Command {
    let mut command = Command::new(program);
    for (name, _) in context.env.iter().filter(|(name, _)| name.ends_with("_API_KEY")) {
        command.env_remove(name);
    }
    command.stdin(Stdio::null()).stderr(Stdio::null());
    command
}
