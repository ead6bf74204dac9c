//! Editing the draft in the user's own editor.

use std::io;

use afk_config::Config;
use tokio::process::Command;

pub(crate) async fn edit(draft: &str, config: &Config) -> io::Result<String> {
    let editor = config.env.get("VISUAL").or(config.env.get("EDITOR")).unwrap_or("vi");
    let file = tempfile::Builder::new().prefix("afk-").suffix(".md").tempfile()?;
    std::fs::write(&file, draft)?;
    // Through a shell, as git does it, since the variable may hold arguments.
    let status = Command::new("/bin/sh")
        .args(["-c", &format!("{editor} \"$0\"")])
        .arg(file.path())
        .kill_on_drop(true)
        .status()
        .await?;
    if !status.success() {
        return Err(io::Error::other(format!("{editor} failed ({status})")));
    }
    let text = encoding_rs::UTF_8.decode(&std::fs::read(&file)?).0.replace("\r\n", "\n");
    Ok(text.trim_end_matches('\n').to_owned())
}
