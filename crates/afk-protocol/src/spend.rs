//! What work has used, and how much it may.

use std::fmt;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Tokens of one request or of many. The four counts do not overlap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    pub input: u64,
    pub output: u64,
    pub cache_read: u64,
    pub cache_write: u64,
}

impl Usage {
    /// The size of the prompt, cached or not.
    pub fn prompt(&self) -> u64 {
        self.input.saturating_add(self.cache_read).saturating_add(self.cache_write)
    }

    /// What the next request starts from, if these are one reply's.
    pub fn context(&self) -> u64 {
        self.prompt().saturating_add(self.output)
    }

    /// What the token limit counts. Cache reads are left out: they repeat at every step and cost little.
    pub fn counted(&self) -> u64 {
        self.input.saturating_add(self.output).saturating_add(self.cache_write)
    }
}

/// A session's running totals.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Spend {
    /// Replies from the model.
    pub steps: u64,
    pub usage: Usage,
    /// Absent once any reply had no known price.
    pub cost_usd: Option<f64>,
    /// Time spent in turns. Waiting for a person is not counted.
    pub time_ms: u64,
}

impl Default for Spend {
    fn default() -> Self {
        Self { steps: 0, usage: Usage::default(), cost_usd: Some(0.0), time_ms: 0 }
    }
}

impl Spend {
    /// What has been spent since the totals were `earlier`.
    pub fn since(&self, earlier: &Self) -> Self {
        let (now, then) = (self.usage, earlier.usage);
        Self {
            steps: self.steps.saturating_sub(earlier.steps),
            usage: Usage {
                input: now.input.saturating_sub(then.input),
                output: now.output.saturating_sub(then.output),
                cache_read: now.cache_read.saturating_sub(then.cache_read),
                cache_write: now.cache_write.saturating_sub(then.cache_write),
            },
            cost_usd: self.cost_usd.zip(earlier.cost_usd).map(|(now, then)| now - then),
            time_ms: self.time_ms.saturating_sub(earlier.time_ms),
        }
    }

    /// Counts one reply.
    pub fn add(&mut self, more: Usage, cost_usd: Option<f64>) {
        let total = self.usage;
        self.steps += 1;
        self.usage = Usage {
            input: total.input.saturating_add(more.input),
            output: total.output.saturating_add(more.output),
            cache_read: total.cache_read.saturating_add(more.cache_read),
            cache_write: total.cache_write.saturating_add(more.cache_write),
        };
        self.cost_usd = self.cost_usd.zip(cost_usd).map(|(total, more)| total + more);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Limits {
    pub steps: u64,
    pub tokens: u64,
    pub time_ms: u64,
}

impl Limits {
    /// The totals at which work stops if it is given this allowance on top of `spent`.
    pub fn after(&self, spent: &Spend) -> Self {
        Self {
            steps: self.steps.saturating_add(spent.steps),
            tokens: self.tokens.saturating_add(spent.usage.counted()),
            time_ms: self.time_ms.saturating_add(spent.time_ms),
        }
    }

    pub fn reached_by(&self, spent: &Spend) -> Option<Limit> {
        if spent.steps >= self.steps {
            Some(Limit::Steps)
        } else if spent.usage.counted() >= self.tokens {
            Some(Limit::Tokens)
        } else if spent.time_ms >= self.time_ms {
            Some(Limit::Time)
        } else {
            None
        }
    }

    pub fn time_left(&self, spent: &Spend) -> Duration {
        Duration::from_millis(self.time_ms.saturating_sub(spent.time_ms))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Limit {
    Steps,
    Tokens,
    Time,
    /// The time for one turn.
    Turn,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match self {
            Self::Steps => "steps",
            Self::Tokens => "tokens",
            Self::Time => "time",
            Self::Turn => return f.write_str("the agent's turn timed out (setting runtime.timeoutMs)"),
        };
        write!(f, "the agent reached its limit on {name} (setting limits.{name})")
    }
}
