use afk_config::{TrustFile, Withheld};
use dialoguer::Confirm;
use dialoguer::theme::ColorfulTheme;
use serde_json::{Map, json};

use crate::ui::{self, style, text::plain};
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
        // One setting can make another matter: with the sandbox off, the checks need trust too.
        while let withheld @ [_, ..] = &context.quiet_config()?.withheld[..] {
            ui::note(format!("{place} asks for:"));
            withheld.iter().for_each(|setting| ui::note(describe(setting)));
            if !consent(context)? {
                return Err(Failure::new("nothing more was trusted"));
            }
            file.grant(&root, withheld)?;
            granted.extend(withheld.iter().map(|setting| (setting.key.clone(), setting.value.clone())));
        }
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

fn describe(setting: &Withheld) -> String {
    let was = setting.was.as_ref().map(|was| format!(" (you trusted {was})")).unwrap_or_default();
    let key = plain(&setting.key).replace('\n', " ");
    format!("  {} = {}{}", style(key).bold(), plain(&setting.value.to_string()), style(plain(&was)).yellow())
}

fn consent(context: &Context) -> Result<bool, Failure> {
    match (context.yes, context.can_ask()) {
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
