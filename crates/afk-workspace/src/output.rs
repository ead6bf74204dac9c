//! A command's output, kept in bounded memory however much there is.

use std::collections::VecDeque;
use std::mem;

use afk_config::Secrets;
use serde::{Deserialize, Serialize};

/// How much of each end is kept.
const KEPT_BYTES: usize = 256 << 10;

/// The start and end of some output. When nothing is omitted it is all in `head`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Output {
    pub head: String,
    pub omitted: u64,
    pub tail: String,
}

impl From<String> for Output {
    fn from(head: String) -> Self {
        Self { head, ..Self::default() }
    }
}

impl Output {
    pub fn masked(&self, secrets: &Secrets) -> Self {
        Self {
            head: secrets.mask_fragment(&self.head),
            omitted: self.omitted,
            tail: secrets.mask_fragment(&self.tail),
        }
    }

    /// Whether [`Output::within`] this limit loses something that was kept.
    pub fn exceeds(&self, limit: usize) -> bool {
        self.head.len() + self.tail.len() > limit
    }

    pub fn text(&self) -> String {
        self.within(usize::MAX)
    }

    /// At most `limit` bytes of the output, and a line that says how much is left out. The end gets the larger
    /// share, because that is where tools report what failed.
    pub fn within(&self, limit: usize) -> String {
        let (mut head, mut tail) = (self.head.as_str(), self.tail.as_str());
        if self.exceeds(limit) {
            let end = if self.omitted == 0 { head } else { tail };
            head = &head[..head.floor_char_boundary(limit / 3)];
            tail = &end[end.ceil_char_boundary(end.len().saturating_sub(limit - limit / 3))..];
        }
        match self.omitted + (self.head.len() + self.tail.len() - head.len() - tail.len()) as u64 {
            0 => head.to_owned(),
            omitted => format!("{head}\n[... {omitted} bytes omitted ...]\n{tail}"),
        }
    }
}

#[derive(Default)]
pub(crate) struct Recorder {
    head: Vec<u8>,
    omitted: u64,
    tail: VecDeque<u8>,
}

impl Recorder {
    pub(crate) fn push(&mut self, bytes: &[u8]) {
        let (start, rest) = bytes.split_at(bytes.len().min(KEPT_BYTES - self.head.len()));
        self.head.extend(start);
        self.tail.extend(rest);
        let excess = self.tail.len().saturating_sub(KEPT_BYTES);
        self.tail.drain(..excess);
        self.omitted += excess as u64;
    }

    /// The last few lines' worth, from the start of a line, so that no secret is shown in part.
    pub(crate) fn peek(&self) -> String {
        const PEEKED_BYTES: usize = 2 << 10;
        let mut end: Vec<u8> = self.head.iter().chain(&self.tail).rev().take(PEEKED_BYTES).copied().collect();
        if end.len() == PEEKED_BYTES {
            end.truncate(end.iter().rposition(|byte| matches!(byte, b'\n' | b'\r')).unwrap_or(0));
        }
        end.reverse();
        String::from_utf8_lossy(&end).into_owned()
    }

    /// What was pushed since the last call.
    pub(crate) fn take(&mut self) -> Output {
        let Self { mut head, omitted, mut tail } = mem::take(self);
        if omitted == 0 {
            head.extend(tail);
            return String::from_utf8_lossy(&head).into_owned().into();
        }
        // A cut through a character decodes as replacement characters.
        let torn = char::REPLACEMENT_CHARACTER;
        Output {
            head: String::from_utf8_lossy(&head).trim_end_matches(torn).to_owned(),
            omitted,
            tail: String::from_utf8_lossy(tail.make_contiguous()).trim_start_matches(torn).to_owned(),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn both_ends_survive_on_character_boundaries(
            unit in "[aé漢🙂\n]{1,9}",
            repeats in 0..120_000usize,
            chunk in 1_000..70_000usize,
            limit in 30..40_000usize,
        ) {
            let text = unit.repeat(repeats);
            let mut recorder = Recorder::default();
            text.as_bytes().chunks(chunk).for_each(|bytes| recorder.push(bytes));
            let shown = recorder.take().within(limit);

            match shown.split_once("\n[... ") {
                None => prop_assert_eq!(shown, text),
                Some((head, rest)) => {
                    let (_, tail) = rest.split_once(" bytes omitted ...]\n").unwrap();
                    prop_assert!(text.starts_with(head) && text.ends_with(tail));
                    prop_assert!((limit - 8..=limit).contains(&(head.len() + tail.len())));
                }
            }
        }
    }
}
