//! Making a row of the table into a route that checks its caller, and into an entry of the OpenAPI document.

use std::sync::Arc;

use afk_link::Code;
use afk_store::Access;
use aide::operation::{OperationHandler, OperationInput, OperationOutput};
use axum::Router;
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::handler::Handler;
use axum::middleware::{Next, from_fn_with_state, map_response};
use axum::response::Response;
use axum::routing::{MethodFilter, MethodRouter, on};

use super::document::Entry;
use super::{Refusal, idempotency, refusal};
use crate::Hub;

/// The largest file that can be attached. Nothing is read until the caller is known.
const MAX_BODY_BYTES: usize = 64 << 20;
const MAX_OPEN_BODY_BYTES: usize = 4 << 10;

pub(super) struct Routes<'a> {
    hub: &'a Arc<Hub>,
    router: Router<Arc<Hub>>,
    pub entries: Vec<Entry>,
}

/// A function that is both a handler and its own description.
pub(super) trait Endpoint<T, I: OperationInput, O: OperationOutput>:
    Handler<T, Arc<Hub>> + OperationHandler<I, O>
{
}

impl<H, T, I: OperationInput, O: OperationOutput> Endpoint<T, I, O> for H where
    H: Handler<T, Arc<Hub>> + OperationHandler<I, O>
{
}

macro_rules! methods {
    ($($(#[$doc:meta])* $name:ident $filter:ident $method:literal $is_idempotent:literal;)*) => {$(
        $(#[$doc])*
        pub(super) fn $name<T: 'static, I: OperationInput, O: OperationOutput>(
            &mut self,
            path: &'static str,
            access: Access,
            handler: impl Endpoint<T, I, O>,
            summary: &'static str,
        ) {
            let entry = Entry::of::<I, O>($method, path, Some(access), summary);
            self.add(Entry { is_idempotent: $is_idempotent, ..entry }, on(MethodFilter::$filter, handler));
        }
    )*};
}

impl<'a> Routes<'a> {
    pub(super) fn new(hub: &'a Arc<Hub>) -> Self {
        Self { hub, router: Router::new(), entries: Vec::new() }
    }

    pub(super) fn with(mut self, table: fn(&mut Routes<'_>)) -> Self {
        table(&mut self);
        self
    }

    methods! {
        get GET "get" false;
        put PUT "put" false;
        post POST "post" false;
        delete DELETE "delete" false;
        /// A POST that takes an `Idempotency-Key`.
        command POST "post" true;
    }

    /// A POST that anyone may send.
    pub(super) fn open_post<T: 'static, I: OperationInput, O: OperationOutput>(
        &mut self,
        path: &'static str,
        handler: impl Endpoint<T, I, O>,
        summary: &'static str,
    ) {
        self.add(Entry::of::<I, O>("post", path, None, summary), on(MethodFilter::POST, handler));
    }

    fn add(&mut self, entry: Entry, mut route: MethodRouter<Arc<Hub>>) {
        if entry.is_idempotent {
            route = route.route_layer(from_fn_with_state(self.hub.clone(), idempotency::once));
        }
        route = match entry.access {
            Some(access) => route.route_layer(from_fn_with_state((self.hub.clone(), access), authorise)),
            None => route.route_layer(DefaultBodyLimit::max(MAX_OPEN_BODY_BYTES)),
        };
        self.router = std::mem::take(&mut self.router).route(entry.path, route);
        self.entries.push(entry);
    }

    pub(super) fn into_router(self) -> Router<Arc<Hub>> {
        self.router
            .fallback(async || Refusal::from(Code::NotFound.because("there is no such route")))
            .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
            .layer(map_response(refusal::as_json))
    }
}

async fn authorise(
    State((hub, needed)): State<(Arc<Hub>, Access)>,
    mut request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    let caller = hub.identify(request.headers()).await?;
    if caller.access < needed {
        let (has, needs) = (caller.access.name(), needed.name());
        return Err(Code::Forbidden
            .because(format!("this needs {needs} access, and the key has {has} access"))
            .into());
    }
    request.extensions_mut().insert(caller);
    Ok(next.run(request).await)
}
