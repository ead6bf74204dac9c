//! What is known about models: windows, prices and short names.

use afk_config::{ModelSettings, Price};
use afk_protocol::Usage;

/// Searched as text when one model is wanted, so start-up parses one line.
const TABLE: &str = include_str!("catalogue.txt");

/// Each alias with the models that it can mean, best first. The first whose provider has a key is used.
const ALIASES: [(&str, [&str; 2]); 5] = [
    ("sonnet", ["anthropic/claude-sonnet-5-6", "openrouter/~anthropic/claude-sonnet-latest"]),
    ("opus", ["anthropic/claude-opus-5-6", "openrouter/~anthropic/claude-opus-latest"]),
    ("haiku", ["anthropic/claude-haiku-5-5", "openrouter/~anthropic/claude-haiku-latest"]),
    ("gpt", ["openai/gpt-5.5", "openrouter/openai/gpt-5.5"]),
    ("deepseek", ["deepseek/deepseek-v4-pro", "openrouter/deepseek/deepseek-v4-pro"]),
];

/// A model that the catalogue lacks has none of these, and still works.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Facts {
    /// The longest prompt, in tokens.
    pub window: Option<u64>,
    pub max_output: Option<u64>,
    pub price: Option<Price>,
    /// The price of a request whose prompt is longer than so many tokens.
    long_price: Option<(u64, Price)>,
}

impl Facts {
    pub fn of(model: &str, settings: Option<&ModelSettings>) -> Self {
        let listed = lookup(model).unwrap_or_default();
        let Some(settings) = settings else { return listed };
        Self {
            window: settings.window.or(listed.window),
            max_output: settings.max_output.or(listed.max_output),
            price: settings.price.or(listed.price),
            long_price: listed.long_price.filter(|_| settings.price.is_none()),
        }
    }

    pub fn cost_usd(&self, usage: &Usage) -> Option<f64> {
        let long = self.long_price.filter(|(above, _)| usage.prompt() > *above);
        let price = long.map(|(_, price)| price).or(self.price)?;
        let parts = [
            (usage.input, price.input),
            (usage.output, price.output),
            (usage.cache_read, price.cache_read.unwrap_or(price.input)),
            (usage.cache_write, price.cache_write.unwrap_or(price.input)),
        ];
        Some(parts.iter().map(|(tokens, price)| *tokens as f64 * price).sum::<f64>() / 1e6)
    }
}

pub(crate) fn aliases() -> impl Iterator<Item = (&'static str, [&'static str; 2])> {
    ALIASES.into_iter()
}

/// The full name of a listed model that was given without its provider.
pub(crate) fn with_provider(name: &str) -> Option<String> {
    rows().find_map(|(listed, _)| {
        let (provider, model) = listed.split_once('/')?;
        is_same_model(model, name).then(|| format!("{provider}/{name}"))
    })
}

pub(crate) fn rows() -> impl Iterator<Item = (&'static str, &'static str)> {
    TABLE.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(' '))
}

/// Whether `name` is `listed`, or a dated snapshot of it. OpenRouter writes dots where Anthropic writes dashes.
fn is_same_model(listed: &str, name: &str) -> bool {
    let fold = |byte: u8| if byte == b'.' { b'-' } else { byte };
    name.split_at_checked(listed.len()).is_some_and(|(start, rest)| {
        start.bytes().map(fold).eq(listed.bytes().map(fold)) && (rest.is_empty() || rest.starts_with("-20"))
    })
}

fn lookup(model: &str) -> Option<Facts> {
    let model = model.strip_prefix("openrouter/").unwrap_or(model);
    let (_, figures) = rows().find(|(listed, _)| is_same_model(listed, model))?;
    let figures: Vec<Option<f64>> = figures.split_whitespace().map(|figure| figure.parse().ok()).collect();
    let figure = |place: usize| figures.get(place).copied().flatten();
    let count = |place: usize| figure(place).map(|tokens| tokens as u64);
    let price = |at: usize| {
        Some(Price {
            input: figure(at)?,
            output: figure(at + 1)?,
            cache_read: figure(at + 2),
            cache_write: figure(at + 3),
        })
    };
    Some(Facts {
        window: count(0),
        max_output: count(1),
        price: price(2),
        long_price: count(6).zip(price(7)),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_and_alias_has_a_window_and_a_price() {
        for name in rows().map(|(name, _)| name).chain(aliases().map(|(_, models)| models[0])) {
            let facts = Facts::of(name, None);
            assert!(facts.window.is_some() && facts.price.is_some(), "{name}");
        }
    }

    #[test]
    fn snapshots_and_openrouter_names_find_their_row() {
        let haiku = Facts::of("anthropic/claude-haiku-4-5", None);
        assert_eq!(Facts::of("anthropic/claude-haiku-4-5-20251001", None), haiku);
        assert_eq!(Facts::of("openrouter/anthropic/claude-haiku-4.5", None), haiku);
        assert_ne!(Facts::of("openai/gpt-5-mini", None), Facts::of("openai/gpt-5", None));
    }

    #[test]
    fn a_long_prompt_is_charged_at_the_long_price_and_an_unknown_model_at_none() {
        let cost = |model, input| Facts::of(model, None).cost_usd(&Usage { input, ..Usage::default() });
        assert_eq!(cost("openai/gpt-5.5", 200_000), Some(1.0));
        assert_eq!(cost("openai/gpt-5.5", 300_000), Some(3.0));
        assert_eq!(cost("ollama/qwen3", 300_000), None);
    }
}
