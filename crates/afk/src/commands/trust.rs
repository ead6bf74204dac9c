use afk_config::{TrustFile, Withheld};
use afk_protocol::text::plain;
use dialoguer::Confirm;
use dialoguer::theme::ColorfulTheme;
use serde_json::{Map, Value, json};

use crate::ui::{self, style};
use crate::{Context, Exit, Failure};

/// Review and accept the project's settings that loosen a safeguard or redirect a key
///
/// Until then they are ignored. Trust holds for the exact values shown, so a later change needs it again.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Withdraw all trust from this project
    #[arg(long)]
    revoke: bool,
}

pub(crate) async fn run(args: Args, context: &Context) -> Result<Exit, Failure> {
    let (file, root) = (TrustFile::new(&context.dirs), context.project()?.root);
    let place = plain(&root.to_string_lossy()).into_owned();
    let mut granted = Map::new();
    if args.revoke {
        file.revoke(&root)?;
        ui::note(format!("Nothing in {place} is trusted."));
    } else {
        granted = review(context, context.yes)?.ok_or(Failure::new("nothing more was trusted"))?;
        ui::note(if granted.is_empty() {
            format!("Nothing in {place} is waiting for trust.")
        } else {
            "Trusted.".to_owned()
        });
    }
    if context.json {
        ui::json(&json!({"project": root.to_string_lossy(), "trusted": !args.revoke, "granted": granted}));
    }
    Ok(Exit::Done)
}

/// Shows what waits for trust and asks for it. Returns what was granted, or `None` if the answer was no.
pub(super) fn review(context: &Context, is_agreed: bool) -> Result<Option<Map<String, Value>>, Failure> {
    let (file, root, mut granted) = (TrustFile::new(&context.dirs), context.project()?.root, Map::new());
    // One setting can make another matter: with the sandbox off, the checks need trust too.
    while let withheld @ [_, ..] = &context.quiet_config()?.withheld[..] {
        ui::note(plain(&format!("{} asks for:", root.display())));
        withheld.iter().for_each(|setting| ui::note(describe(setting)));
        if !consent(context, is_agreed)? {
            return Ok(None);
        }
        file.grant(&root, withheld)?;
        granted.extend(withheld.iter().map(|setting| (setting.key.clone(), setting.value.clone())));
    }
    Ok(Some(granted))
}

fn describe(setting: &Withheld) -> String {
    let was = setting.was.as_ref().map(|was| format!(" (you trusted {was})")).unwrap_or_default();
    let key = plain(&setting.key).replace('\n', " ");
    format!("  {} = {}{}", style(key).bold(), plain(&setting.value.to_string()), style(plain(&was)).yellow())
}

fn consent(context: &Context, is_agreed: bool) -> Result<bool, Failure> {
    match (is_agreed, context.can_ask()) {
        (true, _) => Ok(true),
        (false, true) => Ok(Confirm::with_theme(&ColorfulTheme::default())
            .with_prompt("Trust these?")
            .default(false)
            .interact()?),
        (false, false) => {
            Err(Failure::usage("there is no terminal to ask on").hint("`afk trust --yes` accepts them"))
        }
    }
}
