//! What every request and response passes, and the console's files.

use std::sync::Arc;

use afk_link::{Code, Outcome};
use axum::Router;
use axum::extract::{Request, State};
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, HOST, ORIGIN};
use axum::http::{HeaderMap, HeaderName, HeaderValue, Uri};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use tower_http::compression::CompressionLayer;
use tower_http::compression::predicate::{DefaultPredicate, NotForContentType, Predicate, SizeAbove};

use crate::api::{self, Refusal};
use crate::{Addresses, Hub};

const CONTENT_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob: data:; \
    font-src 'self'; connect-src 'self'; manifest-src 'self'; worker-src 'self'; media-src blob:; base-uri 'none'; \
    form-action 'none'; frame-ancestors 'none'";

const ON_EVERY_RESPONSE: [(&str, &str); 5] = [
    ("content-security-policy", CONTENT_POLICY),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cache-control", "no-store"),
];

pub(crate) fn router(hub: Arc<Hub>) -> Router {
    let is_worth_it = DefaultPredicate::new()
        .and(SizeAbove::new(4_096))
        .and(NotForContentType::const_new("font/"))
        .and(NotForContentType::const_new("application/octet-stream"));
    Router::new()
        .nest(api::ROOT, api::router(&hub))
        .fallback(get(console))
        .layer(CompressionLayer::new().compress_when(is_worth_it))
        .layer(from_fn_with_state(hub.clone(), inspect))
        .with_state(hub)
}

fn admit(addresses: &Addresses, headers: &HeaderMap) -> Outcome<()> {
    let header = |name| headers.get(name).map(|value| value.to_str().unwrap_or("?"));
    let (host, origin) = (header(HOST).unwrap_or_default(), header(ORIGIN));
    if !addresses.admits_host(host) {
        Err(Code::Forbidden
            .because(format!("afk is not served as {host}; see `afk web --public-url` and `--host`")))
    } else if origin.is_some_and(|origin| !addresses.admits_origin(origin, host)) {
        Err(Code::Forbidden
            .because("only afk's own pages may call it; behind a proxy, see `afk web --public-url`"))
    } else {
        Ok(())
    }
}

async fn inspect(State(hub): State<Arc<Hub>>, request: Request, next: Next) -> Response {
    let mut response = match admit(&hub.addresses, request.headers()) {
        Ok(()) => next.run(request).await,
        Err(problem) => Refusal::from(problem).into_response(),
    };
    for (name, value) in ON_EVERY_RESPONSE {
        response
            .headers_mut()
            .entry(HeaderName::from_static(name))
            .or_insert(HeaderValue::from_static(value));
    }
    response
}

/// They hold nothing of the user's, and are the one thing besides signing in that needs no credentials.
async fn console(State(hub): State<Arc<Hub>>, uri: Uri) -> Result<Response, Refusal> {
    let path = uri.path().trim_start_matches('/');
    let is_hashed = path.starts_with("assets/");
    let is_page = !is_hashed && !path.starts_with("api/");
    let asset = (hub.console)(path).or_else(|| is_page.then(|| (hub.console)("index.html")).flatten());
    let asset = asset.ok_or_else(|| Code::NotFound.because("there is no such file"))?;
    let caching = if is_hashed { "max-age=31536000, immutable" } else { "no-cache" };
    Ok(([(CONTENT_TYPE, asset.media_type.as_str()), (CACHE_CONTROL, caching)], asset.bytes).into_response())
}
