//! The API, sign-in and notices, around a coordinator.
//!
//! Every route is one row of the table in `api`, which gives it its access check and its place in the OpenAPI
//! document. Sessions, files and the machine's settings are reached only through the [`Link`].

mod address;
mod api;
mod auth;
mod background;
mod border;
mod foreman;
mod notices;
mod retention;
mod runs;

use std::borrow::Cow;
use std::io;
use std::sync::Arc;

use afk_link::Link;
use afk_store::{Store, Tidings};
use axum::serve::ListenerExt;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

pub use address::Addresses;
pub use auth::{Pairing, add_key, new_token};
pub use background::work_in_background;

/// One of the console's files.
pub struct Asset {
    pub bytes: Cow<'static, [u8]>,
    pub media_type: String,
}

pub struct Parts {
    pub store: Store,
    pub tidings: Tidings,
    pub link: Arc<dyn Link>,
    pub addresses: Addresses,
    /// Signs any number of browsers in, for as long as this hub runs.
    pub token: String,
    /// By its path, with no slash in front.
    pub console: fn(&str) -> Option<Asset>,
    /// Told of what goes wrong while nobody is asking.
    pub warn: fn(&str),
}

pub(crate) struct Hub {
    store: Store,
    tidings: Tidings,
    link: Arc<dyn Link>,
    addresses: Addresses,
    console: fn(&str) -> Option<Asset>,
    warn: fn(&str),
    doorman: auth::Doorman,
    foreman: foreman::Foreman,
    notices: notices::Notices,
    turnstile: api::Turnstile,
}

impl Hub {
    fn new(parts: Parts, stop: &CancellationToken) -> Arc<Self> {
        let Parts { store, tidings, link, addresses, token, console, warn } = parts;
        let (doorman, foreman) =
            (auth::Doorman::new(&token, stop.clone()), foreman::Foreman::new(stop.clone()));
        let (notices, turnstile) = Default::default();
        Arc::new(Self {
            store,
            tidings,
            link,
            addresses,
            console,
            warn,
            doorman,
            foreman,
            notices,
            turnstile,
        })
    }
}

/// Serves until `stop` is cancelled, and then until its runs have stopped. The next start goes on with them.
pub async fn serve(listener: TcpListener, parts: Parts, stop: CancellationToken) -> io::Result<()> {
    let hub = Hub::new(parts, &stop);
    let chores = tokio::spawn({
        let hub = hub.clone();
        async move { tokio::join!(hub.tend_runs(), hub.send_notices(), hub.keep_house()) }
    });
    let listener = listener.tap_io(|socket| drop(socket.set_nodelay(true)));
    let served =
        stop.run_until_cancelled(axum::serve(listener, border::router(hub.clone())).into_future()).await;
    chores.abort();
    hub.foreman.finish().await;
    served.unwrap_or(Ok(()))
}
