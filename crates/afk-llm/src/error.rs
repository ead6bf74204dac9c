//! Why a request failed, and whether sending it again can help.

use std::time::Duration;

use afk_config::Connection;
use serde_json::Value;

/// A provider that asks for a longer wait than this is out of quota, not merely busy.
const LONGEST_THROTTLE: Duration = Duration::from_mins(5);

const OVERFLOW_PHRASES: [&str; 7] = [
    "context_length_exceeded",
    "context length",
    "context size",
    "context window",
    "context limit",
    "prompt is too long",
    "request_too_large",
];

const QUOTA_PHRASES: [&str; 5] =
    ["insufficient_quota", "credit balance", "insufficient balance", "insufficient credits", "usage limit"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    /// May pass by itself: a dropped connection, an overload, a rate limit.
    Transient {
        retry_after: Option<Duration>,
    },
    Quota {
        resets_in: Option<Duration>,
    },
    Credentials,
    /// The prompt does not fit the model's window.
    Overflow,
    /// The same request would fail the same way.
    Rejected,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct RequestError {
    pub failure: Failure,
    pub message: String,
}

impl RequestError {
    pub(crate) fn transient(message: impl Into<String>) -> Self {
        Self { failure: Failure::Transient { retry_after: None }, message: message.into() }
    }

    pub(crate) fn rejected(message: impl Into<String>) -> Self {
        Self { failure: Failure::Rejected, message: message.into() }
    }

    /// From an error that the provider sent: as a response with `status`, or as an event in the stream.
    pub fn reported(status: Option<u16>, retry_after: Option<Duration>, body: &str) -> Self {
        let json: Value = serde_json::from_str(body).unwrap_or_default();
        let error = json.get("error").unwrap_or(&json);
        let detail = error.get("message").unwrap_or(error).as_str().unwrap_or(body).trim();
        let detail: String = detail.chars().take(600).collect();
        // Inside a stream, OpenRouter gives the status as a code and Anthropic as a type.
        let implied = match error["type"].as_str() {
            Some("invalid_request_error") => Some(400),
            Some("authentication_error" | "permission_error") => Some(401),
            _ => error["code"].as_u64().and_then(|code| u16::try_from(code).ok()),
        };

        let lower = body.to_lowercase();
        let mentions = |phrases: &[&str]| phrases.iter().any(|phrase| lower.contains(phrase));
        let code = status.or(implied).unwrap_or(500);
        let failure = match code {
            401 => Failure::Credentials,
            _ if code == 402 || mentions(&QUOTA_PHRASES) || retry_after > Some(LONGEST_THROTTLE) => {
                Failure::Quota { resets_in: retry_after }
            }
            403 => Failure::Credentials,
            _ if code == 413 || code != 429 && mentions(&OVERFLOW_PHRASES) => Failure::Overflow,
            // llama.cpp answers 500 to an image that its model cannot take.
            500 if mentions(&["input is not supported", "unsupported content"]) => Failure::Rejected,
            408 | 409 | 429 | 500.. => Failure::Transient { retry_after },
            _ => Failure::Rejected,
        };
        let message = match status {
            Some(status) => format!("HTTP {status}: {detail}"),
            None => detail,
        };
        Self { failure, message: message.trim_end_matches([':', ' ']).to_owned() }
    }

    /// Names the host, and for a refused key where it came from.
    pub fn explained(self, model: &str, connection: &Connection) -> Self {
        let advice = match (self.failure, &connection.credential) {
            (Failure::Credentials, Some(credential)) => format!(" (the key came from {})", credential.source),
            (Failure::Credentials, None) => {
                format!(" (no key was sent; run `afk auth set {}`)", connection.provider)
            }
            _ => String::new(),
        };
        Self { message: format!("{model} at {}: {}{advice}", connection.host(), self.message), ..self }
    }

    /// How long to wait before retry number `attempt`, counted from 1. `None` if a retry cannot help.
    pub fn delay(&self, attempt: u32) -> Option<Duration> {
        let Failure::Transient { retry_after } = self.failure else { return None };
        let backoff = Duration::from_millis(250 << attempt.min(7));
        // Jitter keeps many runs that failed together from coming back together.
        Some(retry_after.unwrap_or_else(|| backoff.mul_f64(0.75 + fastrand::f64() / 4.0)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn throttle_quota_credentials_and_overflow_are_told_apart() {
        let (brief, days) = (Some(Duration::from_secs(20)), Some(Duration::from_hours(72)));
        let cases = [
            (
                Some(429),
                brief,
                r#"{"error":{"message":"slow down"}}"#,
                Failure::Transient { retry_after: brief },
            ),
            (Some(429), days, r#"{"error":{"message":"slow down"}}"#, Failure::Quota { resets_in: days }),
            (
                Some(429),
                None,
                r#"{"error":{"code":"insufficient_quota"}}"#,
                Failure::Quota { resets_in: None },
            ),
            (Some(403), None, "Forbidden", Failure::Credentials),
            (Some(400), None, r#"{"error":{"message":"prompt is too long: 9 > 8"}}"#, Failure::Overflow),
            (Some(404), None, r#"{"error":"model not found"}"#, Failure::Rejected),
            (
                None,
                None,
                r#"{"error":{"type":"overloaded_error"}}"#,
                Failure::Transient { retry_after: None },
            ),
            (None, None, r#"{"error":{"code":400,"message":"bad"}}"#, Failure::Rejected),
        ];
        for (status, retry_after, body, expected) in cases {
            assert_eq!(RequestError::reported(status, retry_after, body).failure, expected, "{body}");
        }
    }
}
