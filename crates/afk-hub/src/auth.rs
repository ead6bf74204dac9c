//! Telling who calls.
//!
//! A script sends a key. A browser's secret comes in two halves: a cookie, which no script can read, and a page key,
//! which only the console's own origin can. A cookie alone would not do, since browsers send it to every port of a
//! host, and so to any server that an agent has started there.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use afk_link::{Code, Outcome};
use afk_protocol::{random_name, spell};
use afk_store::{Access, Caller, CallerKind, Store};
use axum::http::HeaderMap;
use axum::http::header::{AUTHORIZATION, COOKIE, HOST, ORIGIN, SEC_WEBSOCKET_PROTOCOL};
use cookie::{Cookie, SameSite};
use jiff::Timestamp;
use qrcode::{Color, EcLevel, QrCode};
use schemars::JsonSchema;
use serde::Serialize;
use tokio_util::sync::CancellationToken;
use url::Url;

use crate::Hub;

pub(crate) const PAGE_KEY: &str = "afk-page-key";
const CODE_LIFE: Duration = Duration::from_mins(10);
/// The longest that browsers keep a cookie. It is renewed whenever the console loads.
const COOKIE_DAYS: i64 = 400;

/// Sixty random bits, which are too many to guess over a network in a code's life.
fn new_code() -> Outcome<String> {
    Ok(spell(getrandom::u64().map_err(|error| Code::Internal.because(error))?, 12))
}

pub fn new_token() -> Outcome<String> {
    Ok(new_code()? + &new_code()? + &new_code()?)
}

async fn enrol(
    store: &Store,
    kind: CallerKind,
    name: String,
    access: Access,
    secret: &str,
) -> Outcome<Caller> {
    let (id, created_at) = (random_name(12), Timestamp::now());
    let caller = Caller { id, kind, name, access, created_at, used_at: None, push: None };
    store.add_caller(&caller, secret).await?;
    Ok(caller)
}

/// Returns the key and its token, which cannot be had again.
pub async fn add_key(store: &Store, name: &str, access: Access) -> Outcome<(Caller, String)> {
    let (name, token) = (name.trim(), format!("afk_{}", new_token()?));
    if !(1..=80).contains(&name.chars().count()) || name.contains(char::is_control) {
        return Err(Code::Invalid.because("a key's name is one line of up to 80 characters"));
    }
    Ok((enrol(store, CallerKind::Key, name.to_owned(), access, &token).await?, token))
}

/// As a person may have typed it.
fn normalised(code: &str) -> String {
    let code = code.to_ascii_lowercase().replace('o', "0").replace(['i', 'l'], "1");
    code.chars().filter(char::is_ascii_alphanumeric).collect()
}

/// A code that signs one browser in.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Pairing {
    pub code: String,
    /// Absent if no other device can reach the hub.
    pub url: Option<String>,
    /// The URL as a QR code with no margin: rows of `1` for dark and `0` for light.
    pub qr: Vec<String>,
    #[schemars(with = "String")]
    pub expires_at: Timestamp,
}

impl Pairing {
    pub async fn new(store: &Store, page: Option<&Url>) -> Outcome<Self> {
        let (code, expires_at) = (new_code()?, Timestamp::now() + CODE_LIFE);
        store.add_code(&code, expires_at).await?;
        let url = page.map(|page| format!("{page}#code={code}"));
        let rows = |qr: QrCode| {
            let row = |row: &[Color]| row.iter().map(|color| color.select('1', '0')).collect();
            qr.to_colors().chunks(qr.width()).map(row).collect()
        };
        let qr = url.as_ref().and_then(|url| QrCode::with_error_correction_level(url, EcLevel::L).ok());
        let code = [&code[..4], &code[4..8], &code[8..]].join("-");
        Ok(Self { code, url, qr: qr.map(rows).unwrap_or_default(), expires_at })
    }
}

pub(crate) struct Doorman {
    token: blake3::Hash,
    stop: CancellationToken,
    /// Cancelled when that caller is revoked.
    passes: Mutex<HashMap<String, CancellationToken>>,
}

impl Doorman {
    pub(crate) fn new(token: &str, stop: CancellationToken) -> Self {
        Self { token: blake3::hash(token.as_bytes()), stop, passes: Mutex::default() }
    }

    /// Holds for as long as the caller may go on listening.
    pub(crate) fn pass(&self, caller: &str) -> CancellationToken {
        let mut passes = self.passes.lock().unwrap_or_else(PoisonError::into_inner);
        passes.entry(caller.to_owned()).or_insert_with(|| self.stop.child_token()).clone()
    }
}

pub(crate) fn header(headers: &HeaderMap, name: impl axum::http::header::AsHeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

/// With the port in it, so that two hubs on one host keep apart.
fn cookie_name(headers: &HeaderMap) -> String {
    let port = header(headers, HOST).and_then(|host| host.rsplit_once(':')?.1.parse::<u16>().ok());
    port.map_or("afk".to_owned(), |port| format!("afk-{port}"))
}

/// All of them, since a page on another port can add one of the same name.
fn cookies(headers: &HeaderMap) -> Vec<String> {
    let (name, lines) = (cookie_name(headers), headers.get_all(COOKIE).into_iter());
    let all = lines.filter_map(|line| line.to_str().ok()).flat_map(Cookie::split_parse).flatten();
    all.filter(|cookie| cookie.name() == name).map(|cookie| cookie.value().to_owned()).take(4).collect()
}

impl Hub {
    pub(crate) async fn identify(&self, headers: &HeaderMap) -> Outcome<Caller> {
        let bearer = header(headers, AUTHORIZATION).and_then(|value| value.split_once(' '));
        if let Some((_, key)) = bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")) {
            let caller = self.store.identify(CallerKind::Key, key.trim()).await?;
            return caller
                .ok_or_else(|| Code::Unauthorised.because("that API key is unknown, or was revoked"));
        }
        // A page cannot add a header to a WebSocket's request, but it can name subprotocols.
        let offered =
            header(headers, SEC_WEBSOCKET_PROTOCOL).and_then(|protocols| protocols.rsplit(',').next());
        if let Some(page_key) = header(headers, PAGE_KEY).or(offered) {
            for cookie in cookies(headers) {
                let secret = format!("{cookie}.{}", page_key.trim());
                if let Some(device) = self.store.identify(CallerKind::Device, &secret).await? {
                    return Ok(device);
                }
            }
        }
        Err(Code::Unauthorised.because("sign in, or send an API key as a bearer token"))
    }

    /// Returns whether the code was good.
    pub(crate) async fn use_code(&self, code: &str) -> Outcome<bool> {
        let code = normalised(code);
        Ok(blake3::hash(code.as_bytes()) == self.doorman.token || self.store.use_code(&code).await?)
    }

    /// Returns the cookie's value and the page key.
    pub(crate) async fn sign_in(&self, code: &str, name: String) -> Outcome<(String, String)> {
        if !self.use_code(code).await? {
            return Err(Code::Unauthorised
                .because("that code is wrong, used or out of date; `afk open` makes another"));
        }
        let (cookie, page_key) = (new_token()?, new_token()?);
        enrol(&self.store, CallerKind::Device, name, Access::Admin, &format!("{cookie}.{page_key}")).await?;
        Ok((cookie, page_key))
    }

    /// Its streams end at once.
    pub(crate) async fn revoke(&self, kind: CallerKind, id: &str) -> Outcome<()> {
        if !self.store.remove_caller(kind, id).await? {
            return Err(Code::NotFound.because("there is no such key or device"));
        }
        self.doorman.pass(id).cancel();
        self.notices.note_presence(id, false);
        Ok(())
    }

    /// The `Set-Cookie` that gives a browser this value, or with an empty one takes it away.
    pub(crate) fn set_cookie(&self, headers: &HeaderMap, value: &str) -> String {
        let is_secure = match header(headers, ORIGIN) {
            Some(origin) => origin.starts_with("https:"),
            None => self.addresses.best().scheme() == "https" && cookie_name(headers) == "afk",
        };
        let life = cookie::time::Duration::days(if value.is_empty() { 0 } else { COOKIE_DAYS });
        let cookie = Cookie::build((cookie_name(headers), value)).path("/api").max_age(life);
        cookie.http_only(true).same_site(SameSite::Strict).secure(is_secure).to_string()
    }

    /// The `Set-Cookie` that starts the life of the request's own cookie again.
    pub(crate) fn renew_cookie(&self, headers: &HeaderMap) -> Option<String> {
        let [only] = &cookies(headers)[..] else { return None };
        Some(self.set_cookie(headers, only))
    }
}
