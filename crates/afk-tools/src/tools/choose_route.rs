//! `choose_route`: a judge's decision.

use afk_protocol::Product;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Context, Refusal, Report, Tool};
use crate::Effect;
use crate::permissions::Need;

#[derive(Deserialize)]
pub(crate) struct ChooseRoute {
    route: String,
}

impl Tool for ChooseRoute {
    const NAME: &'static str = "choose_route";
    const EFFECT: Effect = Effect::Reads;
    const DESCRIPTION: &'static str =
        "Decide how the work goes on, by the id of one of the routes that you were given.";
    const REQUIRED: &'static [&'static str] = &["route"];

    fn properties() -> Value {
        json!({"route": {"type": "string"}})
    }

    fn need(&self) -> Need<'_> {
        Need::Nothing
    }

    async fn run(self, context: Context<'_>) -> Result<Report, Refusal> {
        let Some(route) = context.routes.iter().find(|route| route.eq_ignore_ascii_case(self.route.trim()))
        else {
            return Err(
                format!("There is no such route. The routes are: {}.", context.routes.join(", ")).into()
            );
        };
        let text = format!("You have chosen {route}. Now end with your report.");
        Ok(Report { product: Some(Product::Route(route.clone())), ..Report::success(text) })
    }
}
