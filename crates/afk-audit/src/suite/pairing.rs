//! Finding each of the base's tests in the candidate, wherever it went and whatever it is now called.
//!
//! Pairing may be generous: unless the code is the same, the base's version of the test is run as well.

use std::collections::HashMap;

use super::file::{File, Side};
use super::outline::Item;
use crate::paths;
use crate::syntax::{Language, hash};

/// The share of their pairs of words that two tests must have in common to be one test under two names.
const LEAST_LIKENESS: f64 = 0.7;
/// Less will do if the names are much alike.
const LEAST_LIKENESS_OF_NAMESAKES: f64 = 0.5;
/// A test that has grown keeps this share of its own pairs.
const LEAST_KEPT: f64 = 0.9;
/// Keeps the search linear.
const MOST_CANDIDATES: usize = 24;

#[derive(Clone, Copy)]
pub(super) struct Placed<'a> {
    pub(super) file: usize,
    pub(super) item: &'a Item,
}

pub(super) struct Pairing<'a> {
    /// The base's test, and the candidate's.
    pub(super) pairs: Vec<(Placed<'a>, Placed<'a>)>,
    pub(super) gone: Vec<Placed<'a>>,
    pub(super) new: Vec<Placed<'a>>,
}

impl<'a> Pairing<'a> {
    pub(super) fn of(files: &'a [File<'a>]) -> Self {
        let tests = |side: fn(&'a File<'a>) -> &'a Side| {
            let placed = |(file, sides)| side(sides).items().iter().map(move |item| Placed { file, item });
            files.iter().enumerate().flat_map(placed).filter(|test| test.item.is_test()).collect()
        };
        let mut pairing =
            Self { pairs: Vec::new(), gone: tests(|file| &file.before), new: tests(|file| &file.after) };
        let family = |test: Placed| family(files[test.file].path());
        pairing.by_key(|Placed { file, item }| hash((file, &item.scope, &item.name, item.code.print)));
        pairing.by_key(|test| hash((family(test), &test.item.name, test.item.code.print)));
        pairing.by_key(|Placed { file, item }| hash((file, &item.scope, &item.name)));
        pairing.by_key(|test| hash((family(test), test.item.code.print)));
        pairing.by_key(|Placed { file, item }| hash((file, &item.name)));
        pairing.by_key(|Placed { file, item }| hash((file, item.gist)));
        pairing.by_key(|test| hash((family(test), &test.item.name)));
        pairing.by_likeness(family);
        pairing
    }

    fn by_key(&mut self, key: impl Fn(Placed) -> u64) {
        let mut waiting = HashMap::<u64, Vec<usize>>::new();
        for (index, test) in self.new.iter().enumerate().rev() {
            waiting.entry(key(*test)).or_default().push(index);
        }
        self.pair_off(|test, _| waiting.get_mut(&key(test))?.pop());
    }

    fn by_likeness(&mut self, family: impl Fn(Placed) -> u64) {
        if self.gone.is_empty() {
            return;
        }
        let shingles: Vec<_> = self.new.iter().map(|test| shingles(test.item, family(*test))).collect();
        let mut holders = HashMap::<u64, Vec<usize>>::new();
        for (index, own) in shingles.iter().enumerate().rev() {
            for shingle in own {
                holders.entry(*shingle).or_default().push(index);
            }
        }
        let new = self.new.clone();
        self.pair_off(|test, is_taken| {
            let own = self::shingles(test.item, family(test));
            for shingle in &own {
                if let Some(holders) = holders.get_mut(shingle) {
                    while holders.pop_if(|index| is_taken[*index]).is_some() {}
                }
            }
            // What few tests share says most about which one this is.
            let mut lists: Vec<_> = own.iter().filter_map(|shingle| holders.get(shingle)).collect();
            lists.sort_by_key(|list| list.len());
            let mut candidates = Vec::new();
            for index in lists.into_iter().flat_map(|list| list.iter().rev().take(MOST_CANDIDATES)) {
                if candidates.len() < MOST_CANDIDATES && !is_taken[*index] && !candidates.contains(index) {
                    candidates.push(*index);
                }
            }
            let scored = candidates.into_iter().filter_map(|index| {
                let shared = shared(&own, &shingles[index]);
                let score = 2.0 * shared / (own.len() + shingles[index].len()) as f64;
                let is_same = score >= LEAST_LIKENESS
                    || shared >= LEAST_KEPT * own.len() as f64
                    || score >= LEAST_LIKENESS_OF_NAMESAKES
                        && are_alike(&test.item.name, &new[index].item.name);
                is_same.then_some((score, index))
            });
            scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, index)| index)
        });
    }

    /// `choose` gives the index of a new test that is not taken.
    fn pair_off(&mut self, mut choose: impl FnMut(Placed<'a>, &[bool]) -> Option<usize>) {
        let mut is_taken = vec![false; self.new.len()];
        self.gone.retain(|old| {
            let Some(index) = choose(*old, &is_taken) else { return true };
            is_taken[index] = true;
            self.pairs.push((*old, self.new[index]));
            false
        });
        let mut is_taken = is_taken.into_iter();
        self.new.retain(|_| is_taken.next() == Some(false));
    }
}

/// A test does not move between languages.
fn family(path: &str) -> u64 {
    match Language::of(path) {
        Some(Language::Tsx | Language::TypeScript) => hash("js"),
        _ => hash(paths::extension(path)),
    }
}

/// Each pair of neighbouring words, sorted.
fn shingles(test: &Item, family: u64) -> Vec<u64> {
    let mut shingles: Vec<_> = test.code.words.windows(2).map(|pair| hash((family, pair))).collect();
    shingles.sort_unstable();
    shingles.dedup();
    shingles
}

fn shared(own: &[u64], other: &[u64]) -> f64 {
    own.iter().filter(|shingle| other.binary_search(shingle).is_ok()).count() as f64
}

fn are_alike(name: &str, other: &str) -> bool {
    strsim::sorensen_dice(name.trim_start_matches("test"), other.trim_start_matches("test")) >= LEAST_LIKENESS
}
