//! The OpenAPI document, made from the handlers' own types when it is asked for.

use afk_store::Access;
use aide::generate::{GenContext, in_context};
use aide::openapi::{Operation, ReferenceOr, Response, StatusCode};
use aide::operation::{OperationInput, OperationOutput};
use axum::Json;
use axum::extract::State;
use schemars::generate::{Contract, SchemaSettings};
use schemars::transform::RemoveRefSiblings;
use serde_json::{Map, Value, json};

use super::routes::Routes;
use super::{Hub, ROOT, table};

pub(super) type Responses = Vec<(Option<StatusCode>, Response)>;

pub(super) struct Entry {
    pub method: &'static str,
    pub path: &'static str,
    /// Absent where anyone may call.
    pub access: Option<Access>,
    pub is_idempotent: bool,
    pub summary: &'static str,
    pub input: fn(&mut GenContext, &mut Operation),
    pub output: fn(&mut GenContext, &mut Operation) -> Responses,
}

impl Entry {
    pub(super) fn of<I: OperationInput, O: OperationOutput>(
        method: &'static str,
        path: &'static str,
        access: Option<Access>,
        summary: &'static str,
    ) -> Self {
        let (input, output) = (I::operation_input, O::inferred_responses);
        Self { method, path, access, is_idempotent: false, summary, input, output }
    }

    fn describe(&self, mut operation: Operation) -> Value {
        let words = self.path.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        operation.operation_id = Some([self.method].into_iter().chain(words).collect::<Vec<_>>().join("_"));
        operation.summary = Some(self.summary.to_owned());
        operation.description = self.access.map(|access| format!("Needs {} access.", access.name()));
        let mut described = json!(operation);
        let mut parameters = described["parameters"].as_array().cloned().unwrap_or_default();
        parameters.extend(self.is_idempotent.then(|| {
            json!({
                "in": "header",
                "name": "Idempotency-Key",
                "description": "With the same key, the same request is carried out once, and gets the same answer.",
                "schema": {"type": "string", "maxLength": 200},
            })
        }));
        described["parameters"] = parameters.into();
        described["security"] = match self.access {
            Some(access) => json!([{"key": [access.name()]}]),
            None => json!([]),
        };
        described
    }
}

/// A response of one media type. Without a schema it is any bytes.
pub(super) fn response(description: &str, media_type: &str, schema: Option<Value>) -> Response {
    let content = schema.map_or(json!({}), |schema| json!({"schema": schema}));
    serde_json::from_value(json!({"description": description, "content": {media_type: content}}))
        .unwrap_or_default()
}

/// Runs `work` with a generator for what is sent or for what is received, and returns the types that it named.
fn schemas(contract: Contract, work: impl FnOnce(&mut GenContext)) -> Map<String, Value> {
    in_context(|context| {
        let settings = SchemaSettings::draft2020_12().with(|settings| {
            (settings.contract, settings.definitions_path) = (contract, "#/components/schemas/".into());
        });
        // Client generators pass over whatever stands beside a `$ref`.
        context.schema = settings.with_transform(RemoveRefSiblings::default()).into_generator();
        work(context);
        context.schema.take_definitions(true)
    })
}

pub(super) async fn serve(State(hub): Hub) -> Json<Value> {
    let entries = Routes::new(&hub).with(table).entries;
    let mut operations = vec![Operation::default(); entries.len()];
    let mut types = schemas(Contract::Serialize, |context| {
        for (entry, operation) in entries.iter().zip(&mut operations) {
            for (status, response) in (entry.output)(context, operation) {
                let responses = operation.responses.get_or_insert_default();
                match status {
                    Some(status) => drop(responses.responses.insert(status, ReferenceOr::Item(response))),
                    None => responses.default = Some(ReferenceOr::Item(response)),
                }
            }
        }
    });
    // Of a type that goes both ways, the schema for receiving is the looser, and so is true of both.
    types.extend(schemas(Contract::Deserialize, |context| {
        entries.iter().zip(&mut operations).for_each(|(entry, operation)| (entry.input)(context, operation));
    }));
    types.sort_keys();

    let mut paths = json!({});
    for (entry, operation) in entries.iter().zip(operations) {
        paths[entry.path][entry.method] = entry.describe(operation);
    }
    Json(json!({
        "openapi": "3.1.0",
        "info": {"title": "afk", "version": "1"},
        "servers": [{"url": ROOT}],
        "paths": paths,
        "components": {"securitySchemes": {"key": {"type": "http", "scheme": "bearer"}}, "schemas": types},
    }))
}
