//! The screen's few styles, and the small pieces that every tab is built from.
//!
//! Colour only repeats what a word or a mark says, and no background is set, so any terminal theme works.

use ratatui::style::{Color, Modifier, Style};
use ratatui::text::{Line, Span};
use solrcloud_core::cloud::shard_health::ShardHealth;
use solrcloud_core::diagnosis::finding::Severity;
use solrcloud_core::solr_state::figures::Usage;
use solrcloud_core::support::text::harmless;
use textwrap::core::display_width;

use crate::diagnose::usage_table::UNKNOWN;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tone {
    Plain,
    Faint,
    Strong,
    Good,
    Busy,
    Warn,
    Bad,
}

impl Tone {
    pub fn of_state(state: &str) -> Self {
        match state {
            "Ready" => Self::Good,
            "Progressing" | "Pending" | "Starting" | "Stopping" | "Leaving" | "Recovering" | "Missing" => Self::Busy,
            "Stalled" | "Failing" | "Damaged" | "Invalid" => Self::Bad,
            _ => Self::Warn,
        }
    }

    pub fn of_severity(severity: Severity) -> Self {
        match severity {
            Severity::Error => Self::Bad,
            Severity::Warning => Self::Warn,
            Severity::Unknown | Severity::Note => Self::Faint,
        }
    }

    pub fn of_health(health: Option<ShardHealth>) -> Self {
        match health {
            Some(ShardHealth::Healthy) => Self::Good,
            Some(ShardHealth::Degraded) | None => Self::Warn,
            Some(_) => Self::Bad,
        }
    }

    /// The only way for text to reach the screen.
    pub fn span(self, text: impl AsRef<str>) -> Span<'static> {
        let style = match self {
            Self::Plain => Style::new(),
            Self::Faint => Style::new().add_modifier(Modifier::DIM),
            Self::Strong => Style::new().add_modifier(Modifier::BOLD),
            Self::Good => Style::new().fg(Color::Green),
            Self::Busy => Style::new().fg(Color::Cyan),
            // Yellow cannot be read on white.
            Self::Warn => Style::new().fg(Color::Magenta),
            Self::Bad => Style::new().fg(Color::Red).add_modifier(Modifier::BOLD),
        };
        Span::styled(harmless(text.as_ref()), style)
    }

    pub fn line(self, text: impl AsRef<str>) -> Line<'static> {
        self.span(text).into()
    }
}

pub fn chosen(span: Span<'static>) -> Span<'static> {
    span.patch_style(Modifier::REVERSED)
}

/// `text` wrapped beside a label, in at most `most` lines.
pub fn hanging(label: Vec<Span<'static>>, tone: Tone, text: &str, width: usize, most: usize) -> Vec<Line<'static>> {
    let indent: usize = label.iter().map(Span::width).sum();
    let text = harmless(text);
    let options = textwrap::Options::new(width.saturating_sub(indent + 1).max(8))
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    let wrapped = textwrap::wrap(&text, options.word_separator(textwrap::WordSeparator::AsciiSpace));
    let line = |(index, part): (usize, &std::borrow::Cow<str>)| {
        let lead = if index == 0 { label.clone() } else { vec![Span::raw(" ".repeat(indent))] };
        let cut = if index + 1 == most && wrapped.len() > most { "…" } else { "" };
        Line::from([lead, vec![tone.span(format!("{part}{cut}"))]].concat())
    };
    wrapped.iter().take(most).enumerate().map(line).collect()
}

pub fn padded(text: &str, width: usize) -> String {
    format!("{text}{}", " ".repeat(width.saturating_sub(display_width(text))))
}

pub struct Row {
    pub cells: Vec<String>,
    /// The columns whose cells tell a state, each with its tone.
    pub accents: Vec<(usize, Tone)>,
    pub is_selected: bool,
}

/// A header and rows in columns. Only the rows on the screen are ever made.
pub fn table(header: &[&str], rows: &[Row], width: usize) -> Vec<Line<'static>> {
    let widest = |column: usize| {
        rows.iter().map(|row| display_width(&row.cells[column])).fold(display_width(header[column]), usize::max)
    };
    let widths: Vec<usize> =
        (0..header.len()).map(|column| if column + 1 < header.len() { widest(column) + 2 } else { 0 }).collect();
    let room = width.saturating_sub(widths.iter().sum::<usize>() + 1);
    let head = Tone::Faint
        .line(header.iter().zip(&widths).fold(" ".to_owned(), |line, (title, width)| line + &padded(title, *width)));
    let line = |row: &Row| {
        let cell = |(column, text): (usize, &String)| {
            let is_cut = column + 1 == header.len() && display_width(text) > room;
            let text = if is_cut {
                text.chars().take(room.saturating_sub(1)).chain(['…']).collect()
            } else {
                padded(text, widths[column])
            };
            let span =
                row.accents.iter().find(|(it, _)| *it == column).map_or(Tone::Plain, |(_, tone)| *tone).span(text);
            if column == 0 && row.is_selected { chosen(span) } else { span }
        };
        Line::from_iter(
            [Tone::Strong.span(if row.is_selected { ">" } else { " " })]
                .into_iter()
                .chain(row.cells.iter().enumerate().map(cell)),
        )
    };
    [head].into_iter().chain(rows.iter().map(line)).collect()
}

/// The part of `0..all` that fits in `room` and holds `at`.
pub fn window(all: usize, at: usize, room: usize) -> std::ops::Range<usize> {
    let start = at.saturating_sub(room / 2).min(all.saturating_sub(room));
    start..(start + room).min(all)
}

/// The part of `0..all` from `scroll` on, which is first brought within bounds.
pub fn scrolled(all: usize, scroll: &mut usize, room: usize) -> std::ops::Range<usize> {
    *scroll = (*scroll).min(all.saturating_sub(room));
    *scroll..(*scroll + room).min(all)
}

/// "███░░ 62%", in a tone that warns when it is nearly full.
pub fn bar(usage: Option<Usage>, cells: usize) -> (String, Tone) {
    let Some(share) = usage.map(Usage::share) else { return (UNKNOWN.into(), Tone::Faint) };
    let full = (share * cells as f64).round() as usize;
    let tone = [(0.95, Tone::Bad), (0.85, Tone::Warn)].into_iter().find(|(from, _)| share >= *from);
    let text = format!("{}{} {:>2.0}%", "█".repeat(full), "░".repeat(cells - full), share * 100.0);
    (text, tone.map_or(Tone::Good, |(_, tone)| tone))
}

/// The last values, scaled from zero to the highest of them.
pub fn sparkline(values: &[f64], cells: usize) -> String {
    const STEPS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let shown = &values[values.len().saturating_sub(cells)..];
    let highest = shown.iter().copied().fold(1.0, f64::max);
    format!(
        "{:>cells$}",
        shown.iter().map(|value| STEPS[(7.0 * value / highest).round() as usize % 8]).collect::<String>()
    )
}

/// The end is kept, because that is where names of one kind differ.
pub fn shortened(name: &str, width: usize) -> String {
    let excess = name.chars().count().saturating_sub(width);
    if excess == 0 { name.into() } else { format!("…{}", name.chars().skip(excess + 1).collect::<String>()) }
}
