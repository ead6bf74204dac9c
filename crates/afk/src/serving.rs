//! Wiring the hub to this machine's daemon, for every command that serves the console.

use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;

use afk_daemon::{Machine, Surroundings};
use afk_hub::{Addresses, Asset, Pairing, Parts};
use afk_store::{CallerKind, Lease, Resource, Store};
use afk_workspace::ConsolePort;
use rustix::process::{Resource as Limited, Rlimit, getrlimit, setrlimit};
use tokio::net::{TcpListener, TcpStream, lookup_host};
use url::Url;

use crate::cli::AgentFlags;
use crate::signals::Signals;
use crate::{Context, Exit, Failure, ui};

const LOOPBACK: &str = "127.0.0.1";
const PORT: u16 = 4321;
const ADDRESSES: &str = "addresses";
/// Each session and each browser tab takes a few. macOS allows no more, and starts a process with 256.
const OPEN_FILES: u64 = 10_240;

#[derive(clap::Args)]
pub(crate) struct Listening {
    /// 0 takes any that is free
    #[arg(long, short, default_value_t = PORT)]
    port: u16,

    /// The address to listen on; 0.0.0.0 for all of this machine's
    #[arg(long, default_value = LOOPBACK, num_args = 0..=1, default_missing_value = "0.0.0.0")]
    host: String,

    /// Where a tunnel or a proxy makes the console reachable
    #[arg(long, value_name = "URL", value_parser = public_url)]
    public_url: Option<Url>,

    #[command(flatten)]
    agent: AgentFlags,
}

fn public_url(text: &str) -> Result<Url, &'static str> {
    let is_bare = |url: &Url| {
        matches!(url.scheme(), "http" | "https") && url.as_str() == url.origin().ascii_serialization() + "/"
    };
    Url::parse(text).ok().filter(is_bare).ok_or("write it as https://NAME, with no path")
}

/// One hub at a time serves a store.
pub(crate) enum Seat {
    Ours(Box<Server>),
    Taken(Addresses),
}

pub(crate) struct Server {
    pub token: String,
    addresses: Addresses,
    listener: TcpListener,
    lease: Lease,
    store: Store,
    around: Surroundings,
    signals: Signals,
}

pub(crate) async fn take_seat(context: &Context, store: &Store, flags: Listening) -> Result<Seat, Failure> {
    let Ok(lease) = store.try_lease(Resource::Hub).await? else {
        let addresses: Option<Addresses> = store.hub_setting(ADDRESSES).await?;
        let addresses = addresses.ok_or_else(|| Failure::new("another `afk web` is just starting"))?;
        let is_other_port = ![Some(0), Some(PORT), addresses.local.port()].contains(&Some(flags.port));
        if is_other_port
            || flags.public_url.is_some()
            || flags.host != LOOPBACK
            || flags.agent != AgentFlags::default()
        {
            return Err(Failure::usage("the console is already running, so these options cannot apply")
                .hint("stop that `afk web` first"));
        }
        return Ok(Seat::Taken(addresses));
    };
    let Listening { port, host, public_url, agent } = flags;
    let console = context.console_port()?;
    let earlier = console.address();
    let listener = claim(console, &host, port).await.map_err(|error| {
        let failure = Failure::new(format!("cannot listen on {host}, port {port}: {error}"));
        match (error.kind(), earlier.map(|earlier| earlier.port())) {
            (ErrorKind::AddrInUse, Some(usual)) if usual == port => failure.hint(
                "end the program that has it, or continue a suspended afk; or choose another with --port",
            ),
            (ErrorKind::AddrInUse, _) => failure.hint("choose another with --port"),
            _ => failure,
        }
    })?;
    let bound = listener.local_addr()?;
    if earlier.is_some_and(|earlier| !covers(bound, earlier)) {
        // They would go on offering their credentials to the old address, which anything may now take.
        for device in store.callers(CallerKind::Device).await? {
            store.remove_caller(CallerKind::Device, &device.id).await?;
            ui::warn(&format!("the address has changed, so {} must sign in again", device.name));
        }
    }
    if bound.is_ipv4() && TcpStream::connect((Ipv6Addr::LOCALHOST, bound.port())).await.is_ok() {
        ui::warn(&format!(
            "another program answers as localhost:{}; use only the address below",
            bound.port()
        ));
    }
    let addresses = Addresses::new(bound, &host, public_url).map_err(Failure::usage)?;
    store.set_hub_setting(ADDRESSES, &addresses).await?;
    let around = context.surroundings(agent)?;
    let (token, store, signals) = (afk_hub::new_token()?, store.clone(), Signals::listen()?);
    Ok(Seat::Ours(Box::new(Server { token, addresses, listener, lease, store, around, signals })))
}

async fn claim(console: ConsolePort, host: &str, port: u16) -> io::Result<TcpListener> {
    let found = lookup_host((host.trim_matches(['[', ']']), port)).await?;
    let wanted = found.min_by_key(SocketAddr::is_ipv6).ok_or(ErrorKind::NotFound)?;
    TcpListener::from_std(console.claim(wanted)?)
}

/// Whether listening on one address takes all that listening on the other did.
fn covers(one: SocketAddr, other: SocketAddr) -> bool {
    one == other
        || one.ip().is_unspecified() && (one.port(), one.is_ipv4()) == (other.port(), other.is_ipv4())
}

/// Where the console was last served, or would be.
pub(crate) async fn last_addresses(store: &Store) -> Result<Addresses, Failure> {
    match store.hub_setting(ADDRESSES).await? {
        Some(addresses) => Ok(addresses),
        None => Addresses::new((Ipv4Addr::LOCALHOST, PORT).into(), LOOPBACK, None).map_err(Failure::new),
    }
}

/// With a token that nobody has been told.
pub(crate) async fn assemble(
    around: Surroundings,
    store: Store,
    addresses: Addresses,
) -> Result<(Parts, Machine), Failure> {
    let Rlimit { current, maximum } = getrlimit(Limited::Nofile);
    let wanted = current.map(|current| current.max(OPEN_FILES.min(maximum.unwrap_or(u64::MAX))));
    let _ = setrlimit(Limited::Nofile, Rlimit { current: wanted, maximum });

    let (tidings, token) = (store.tidings().await?, afk_hub::new_token()?);
    let machine = Machine::new(around, store.clone(), tidings.clone());
    let console = |path: &str| afk_console::file(path).map(|(bytes, media_type)| Asset { bytes, media_type });
    let link = Arc::new(machine.clone());
    Ok((Parts { store, tidings, link, addresses, token, console, warn: ui::warn }, machine))
}

/// A link to the page that signs one browser in. Others may see a command line, so this goes there and not the token.
pub(crate) async fn way_in(store: &Store, page: &Url) -> Result<String, Failure> {
    Ok(Pairing::new(store, Some(page)).await?.url.unwrap_or_default())
}

impl Seat {
    pub(crate) fn addresses(&self) -> &Addresses {
        match self {
            Self::Ours(server) => &server.addresses,
            Self::Taken(addresses) => addresses,
        }
    }

    /// Returns at once if another process serves.
    pub(crate) async fn serve(self) -> Result<Exit, Failure> {
        let Self::Ours(server) = self else { return Ok(Exit::Done) };
        let Server { token, addresses, listener, lease, store, around, signals } = *server;
        let (parts, machine) = assemble(around, store, addresses).await?;
        let parts = Parts { token, ..parts };
        machine.take_up().await?;
        let serve = async {
            let served = afk_hub::serve(listener, parts, signals.stop.clone()).await;
            signals.stop.cancel();
            served
        };
        let shut_down = async {
            signals.stop.cancelled().await;
            machine.shut_down().await;
        };
        tokio::join!(serve, shut_down).0?;
        lease.release().await?;
        Ok(signals.received().unwrap_or(Exit::Done))
    }
}
