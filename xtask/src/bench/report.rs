//! The race's figures, and afk's against their targets.

use super::race::Figures;

struct Measure {
    label: &'static str,
    own: fn(&Figures) -> f64,
    peers: fn(&Figures) -> f64,
    /// How many times better than the best peer afk must be, without and with its sandbox.
    factors: [f64; 2],
}

const MEASURES: [Measure; 5] = [
    Measure {
        label: "Start to first request, ms",
        own: |f| f.first_request_ms,
        peers: |f| f.first_request_ms,
        factors: [10.0, 6.0],
    },
    Measure { label: "One shell step, ms", own: |f| f.step_ms, peers: |f| f.step_ms, factors: [2.0, 2.0] },
    Measure {
        label: "Steps 451 to 500, ms",
        own: |f| f.late_step_ms,
        peers: |f| f.late_step_ms,
        factors: [4.0, 4.0],
    },
    Measure { label: "Peak memory, MB", own: |f| f.peak_mb, peers: |f| f.peak_mb, factors: [6.0, 6.0] },
    Measure {
        label: "With 200 MB of output, MB",
        own: |f| f.flooded_peak_mb,
        peers: |f| f.peak_mb,
        factors: [6.0, 6.0],
    },
];

pub(super) fn row(label: &str, cells: impl IntoIterator<Item = String>) {
    println!(
        "| {label:<34} | {} |",
        cells.into_iter().map(|cell| format!("{cell:>13}")).collect::<Vec<_>>().join(" | ")
    );
}

pub(super) fn heading(titles: Vec<String>) {
    println!();
    row("", titles.clone());
    row("---", titles.iter().map(|_| "---:".to_owned()));
}

/// The ratio to the best peer, and the target for it.
pub(super) fn against(best: f64, own: f64, factor: f64) -> [String; 2] {
    let ratio = best / own;
    [format!("1/{ratio:.1}"), format!("1/{factor}{}", if ratio < factor { " MISSED" } else { "" })]
}

pub(super) fn print(all: &[Figures]) {
    heading(all.iter().map(|figures| figures.name.to_owned()).collect());
    for measure in &MEASURES {
        let shown = |value: f64| if value.is_nan() { String::new() } else { format!("{value:.1}") };
        row(measure.label, all.iter().map(|figures| shown((measure.own)(figures))));
    }
    row("First request, bytes", all.iter().map(|figures| figures.first_request_bytes.to_string()));
    row("Requests that rewrite history", all.iter().map(|figures| figures.broken_prefixes.to_string()));
    row("Extra requests", all.iter().map(|figures| figures.extra_requests.to_string()));

    let (own, peers): (Vec<&Figures>, Vec<&Figures>) = all.iter().partition(|figures| figures.is_afk);
    if peers.is_empty() {
        return;
    }
    heading(own.iter().flat_map(|figures| [figures.name.to_owned(), "target".to_owned()]).collect());
    for measure in &MEASURES {
        let best = peers.iter().map(|peer| (measure.peers)(peer)).fold(f64::INFINITY, f64::min);
        let cells = own
            .iter()
            .zip(measure.factors)
            .flat_map(|(figures, factor)| against(best, (measure.own)(figures), factor));
        row(measure.label.split(',').next().unwrap_or_default(), cells);
    }
}
