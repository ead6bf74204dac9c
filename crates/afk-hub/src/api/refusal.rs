//! A problem as an HTTP response.

use afk_link::{Code, Problem};
use afk_store::StoreError;
use aide::generate::GenContext;
use aide::openapi::Operation;
use aide::operation::OperationOutput;
use axum::Json;
use axum::body::to_bytes;
use axum::http::StatusCode;
use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};

use super::document::{Responses, response};

pub(crate) struct Refusal(Problem);

impl From<Problem> for Refusal {
    fn from(problem: Problem) -> Self {
        Self(problem)
    }
}

impl From<StoreError> for Refusal {
    fn from(error: StoreError) -> Self {
        Self(error.into())
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let status = match self.0.code {
            Code::Unauthorised => StatusCode::UNAUTHORIZED,
            Code::Forbidden => StatusCode::FORBIDDEN,
            Code::NotFound => StatusCode::NOT_FOUND,
            Code::Invalid => StatusCode::BAD_REQUEST,
            Code::Refused | Code::NoModel | Code::NoChecks => StatusCode::UNPROCESSABLE_ENTITY,
            Code::Conflict => StatusCode::CONFLICT,
            Code::Internal => StatusCode::INTERNAL_SERVER_ERROR,
        };
        (status, Json(self.0)).into_response()
    }
}

impl OperationOutput for Refusal {
    type Inner = Problem;

    fn inferred_responses(context: &mut GenContext, _: &mut Operation) -> Responses {
        let schema = context.schema.subschema_for::<Problem>().to_value();
        vec![(None, response("It was not done", "application/json", Some(schema)))]
    }
}

/// axum refuses a malformed request in plain text. This gives those the same form as every other problem.
pub(super) async fn as_json(response: Response) -> Response {
    let is_json = response.headers().get(CONTENT_TYPE).is_some_and(|kind| kind == "application/json");
    if is_json || !response.status().is_client_error() {
        return response;
    }
    let (mut head, body) = response.into_parts();
    let text = to_bytes(body, 4 << 10).await.unwrap_or_default();
    let problem = match (head.status, text.is_empty()) {
        (StatusCode::PAYLOAD_TOO_LARGE, _) => {
            Code::Invalid.because("the request is larger than the limit of 64 MiB")
        }
        (status, true) => Code::Invalid.because(status),
        (_, false) => Code::Invalid.because(String::from_utf8_lossy(&text)),
    };
    head.headers.remove(CONTENT_TYPE);
    head.headers.remove(CONTENT_LENGTH);
    (head, Json(problem)).into_response()
}
