use afk_hub::Pairing;
use afk_protocol::text::plain;
use afk_store::Access;
use serde_json::json;

use crate::serving::{self, Listening, Seat};
use crate::ui::{self, field, style};
use crate::{Context, Exit, Failure, browser};

/// Serve the console and the API, until Ctrl+C
///
/// The console shows every session and run of yours on this machine, whatever started it. Work that it started goes
/// on when it is started again. If it is already running, this prints a way into that one.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  afk web --open
  afk web --host 0.0.0.0                          for a phone on the same network
  afk web --public-url https://afk.example.org    behind a tunnel
  TOKEN=$(afk web --new-key deploy-script)")]
pub(crate) struct Args {
    /// Open the console in a browser
    #[arg(long)]
    open: bool,

    /// Only make an API key of this name, print it and exit
    #[arg(long, value_name = "NAME", conflicts_with = "open")]
    new_key: Option<String>,

    /// What that key may do: read, write or admin [default: write]
    #[arg(long, value_name = "LEVEL", requires = "new_key")]
    access: Option<Access>,

    #[command(flatten)]
    listening: Listening,
}

pub(crate) async fn run(args: Args, context: &Context) -> Result<Exit, Failure> {
    let store = context.store().await?;
    if let Some(name) = args.new_key {
        let (key, token) = afk_hub::add_key(&store, &name, args.access.unwrap_or(Access::Write)).await?;
        match context.json {
            true => ui::json(&json!({"id": key.id, "name": key.name, "access": key.access, "token": token})),
            false => ui::out(token),
        }
        return Ok(Exit::Done);
    }
    let seat = serving::take_seat(context, &store, args.listening).await?;
    let addresses = seat.addresses();
    let url = match &seat {
        Seat::Ours(server) => format!("{}#code={}", addresses.local, server.token),
        Seat::Taken(_) => serving::way_in(&store, &addresses.local).await?,
    };
    let pairing = match &addresses.shared {
        Some(shared) => Some(Pairing::new(&store, Some(shared)).await?),
        None => None,
    };

    if context.json {
        ui::json(&json!({"url": url, "pairingUrl": pairing.and_then(|pairing| pairing.url)}));
    } else {
        let state = if matches!(seat, Seat::Ours(_)) { "is ready" } else { "is already running" };
        ui::note(style(format!("afk's console {state}")).bold());
        ui::out(&url);
        pairing.iter().for_each(show_pairing);
    }
    if addresses.is_exposed {
        ui::warn(
            "others on this network can read plain HTTP, and phones allow no push over it; prefer --public-url",
        );
    }
    if args.open {
        browser::show(context, &serving::way_in(&store, &addresses.local).await?);
    }
    seat.serve().await
}

fn show_pairing(Pairing { code, url, qr, .. }: &Pairing) {
    const MARGIN: usize = 2;
    let is_dark = |row: usize, column: usize| {
        let module = || qr.get(row.checked_sub(MARGIN)?)?.as_bytes().get(column.checked_sub(MARGIN)?);
        module() == Some(&b'1')
    };
    // Light modules are drawn, so that it can also be scanned from a dark terminal that shows no colours.
    let line = |row: usize| {
        let cell = |column| {
            [['█', '▀'], ['▄', ' ']][usize::from(is_dark(row, column))][usize::from(is_dark(row + 1, column))]
        };
        format!(
            "  {}",
            style((0..qr.len() + 2 * MARGIN).map(cell).collect::<String>()).white().bright().on_black()
        )
    };
    ui::note("\nTo pair a phone, scan this within ten minutes. It works once.\n");
    ui::note((0..qr.len() + 2 * MARGIN).step_by(2).map(line).collect::<Vec<_>>().join("\n"));
    ui::note(format!(
        "\n{}\n{}",
        field("link", plain(url.as_deref().unwrap_or_default())),
        field("code", code)
    ));
}
