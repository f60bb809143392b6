//! The tabs that are lists: Events, the log, the findings and the backups.

use bytesize::ByteSize;
use jiff::tz::TimeZone;
use ratatui::text::Line;
use solrcloud_core::operation::history::timeline;

use super::app::App;
use super::messages::EventRow;
use super::style::{Row, Tone, hanging, padded, scrolled, table, window};
use crate::backup::points::{PointRow, documents, whose};
use crate::diagnose::findings::log::Level;
use crate::output::{length, local};

fn indented(tone: Tone, text: &str, width: usize) -> Vec<Line<'static>> {
    hanging(vec![Tone::Plain.span(" ")], tone, text, width, 6)
}

/// Kubernetes keeps Events for an hour. What is older comes from the cloud's history.
pub fn events(app: &mut App, width: usize, height: usize) -> Vec<Line<'static>> {
    let history = app.cloud_view.iter().flat_map(|cloud_view| timeline(&cloud_view.snapshot)).rev();
    let older =
        history.filter(|it| app.events.last().is_none_or(|oldest| it.time.as_second() < oldest.time.as_second()));
    let older: Vec<_> = older
        .map(|it| EventRow { time: it.time, is_warning: it.is_trouble, reason: it.kind, message: it.message })
        .collect();
    let events =
        app.events.iter().chain(&older).filter(|event| app.matches(&event.reason) || app.matches(&event.message));
    let unreadable = app.events_break.iter().filter(|_| app.events.is_empty());
    let unreadable = unreadable.flat_map(|why| indented(Tone::Warn, &format!("Events cannot be read: {why}"), width));
    let zone = TimeZone::system();
    let lines = events.flat_map(|event| {
        let (mark, tone) = if event.is_warning { ('!', Tone::Warn) } else { (' ', Tone::Strong) };
        let time = event.time.to_zoned(zone.clone()).strftime(" %m-%d %H:%M:%S ").to_string();
        let label = vec![Tone::Faint.span(time), tone.span(padded(&format!("{mark}{} ", event.reason), 18))];
        hanging(label, Tone::Plain, &event.message, width, 6)
    });
    let mut lines: Vec<_> = unreadable.chain(lines).take(app.scroll.saturating_add(height)).collect();
    lines.extend(lines.is_empty().then(|| Tone::Faint.line(" Nothing has happened.")));
    lines.drain(scrolled(lines.len(), &mut app.scroll, height)).collect()
}

pub fn log(app: &mut App, width: usize, height: usize) -> Vec<Line<'static>> {
    let matching: Vec<_> = app.log.iter().rev().filter(|line| app.matches(&line.text)).collect();
    let scroll = app.scroll.min(matching.len().saturating_sub(1));
    let newest_first = matching.iter().skip(scroll).flat_map(|line| {
        let tone = match line.level {
            Level::Error => Tone::Bad,
            Level::Warn => Tone::Warn,
            _ => Tone::Plain,
        };
        let label = vec![Tone::Faint.span(format!(" {:8}", line.time)), Tone::Busy.span(format!(" {} ", line.pod))];
        hanging(label, tone, &line.text, width, if line.level >= Level::Warn { 4 } else { 2 }).into_iter().rev()
    });
    let mut lines: Vec<_> = newest_first.take(height.saturating_sub(1)).collect();
    let state = match (&app.log_break, scroll) {
        _ if app.is_report => "a report holds no log".into(),
        (Some((pod, why)), _) => format!("{pod}: {why}; trying again"),
        (None, 0) if app.is_log_quiet => "following warnings and errors; v shows all".into(),
        (None, 0) => "following; v shows only warnings and errors".into(),
        (None, back) => format!("{back} lines back; G follows"),
    };
    let subject = app.selected_pod().filter(|_| app.is_log_of_one).unwrap_or("all pods".into());
    lines.push(Line::from_iter([Tone::Strong.span(format!(" ← {subject} →  ")), Tone::Faint.span(state)]));
    lines.reverse();
    app.scroll = scroll;
    lines
}

pub fn findings(app: &mut App, width: usize, height: usize) -> Vec<Line<'static>> {
    let (time, found) = match &app.findings {
        None => return vec![Tone::Faint.line(" Checking...")],
        Some(Err(why)) => return indented(Tone::Warn, &format!("The check cannot run: {why}"), width),
        Some(Ok(found)) => found,
    };
    let mut lines = vec![Tone::Faint.line(format!(" Checked at {}.", local(*time)))];
    lines.extend(found.is_empty().then(|| Tone::Good.line(" Nothing is wrong.")));
    for finding in found.iter().filter(|it| app.matches(&it.check_name()) || app.matches(&it.cause())) {
        let label = |tone: Tone, text: &str| vec![tone.span(padded(&format!(" {text}"), 10))];
        if finding.explained_by.is_some() {
            lines.extend(hanging(label(Tone::Faint, "Symptom"), Tone::Faint, &finding.cause(), width, 2));
            continue;
        }
        lines.push(Line::default());
        let severity = label(Tone::of_severity(finding.severity), &finding.severity.to_string());
        lines.extend(hanging(severity, Tone::Plain, &finding.cause(), width, 8));
        lines.extend(hanging(label(Tone::Faint, "Run"), Tone::Busy, &finding.next_command(), width, 8));
    }
    lines.drain(scrolled(lines.len(), &mut app.scroll, height)).collect()
}

impl App {
    /// Those that the filter leaves, the newest first.
    pub(super) fn shown_points(&self) -> Vec<&PointRow> {
        let all = self.points.iter().flat_map(|(points, _)| points);
        let mut left: Vec<_> =
            all.filter(|it| self.matches(&it.backup) || self.matches(&it.point.collection)).collect();
        left.sort_by_key(|it| std::cmp::Reverse(it.point.time));
        left
    }
}

pub fn backups(app: &mut App, width: usize, height: usize) -> Vec<Line<'static>> {
    let Some(cloud_view) = &app.cloud_view else { return Vec::new() };
    let (is_well, summary) = cloud_view.backups();
    let mut lines = indented(if is_well { Tone::Plain } else { Tone::Warn }, &summary, width);
    lines.extend(cloud_view.coverage.problems.iter().take(2).flat_map(|problem| indented(Tone::Bad, problem, width)));
    let next = cloud_view
        .snapshot
        .objects
        .backups
        .iter()
        .filter_map(|it| it.status.as_ref()?.next_scheduled_time.as_ref())
        .min();
    lines.push(
        Tone::Faint
            .line(next.map_or(" None is scheduled.".into(), |time| format!(" The next is at {}.", local(time.0)))),
    );
    lines.push(Line::default());
    let points = app.shown_points();
    lines.extend(match &app.points {
        _ if app.is_report => vec![Tone::Faint.line(" A report holds no restore points.")],
        None => vec![Tone::Faint.line(" Reading the restore points...")],
        Some((_, Some(why))) => indented(Tone::Warn, why, width),
        Some(_) => Vec::from_iter(points.is_empty().then(|| Tone::Faint.line(" There is no restore point."))),
    });
    let selected = app.selected_point.min(points.len().saturating_sub(1));
    let row = |index: usize| {
        let PointRow { backup, point, .. } = points[index];
        let (age, size) =
            (length(cloud_view.snapshot.now.duration_since(point.time)), ByteSize(point.size_bytes).to_string());
        let (id, whose) = (point.id.to_string(), whose(point, &cloud_view.snapshot));
        let cells =
            vec![backup.clone(), point.collection.clone(), id, age, documents(point), size, whose, local(point.time)];
        Row { cells, accents: Vec::new(), is_selected: index == selected }
    };
    let rows: Vec<_> = window(points.len(), selected, height.saturating_sub(lines.len() + 1)).map(row).collect();
    if !rows.is_empty() {
        lines.extend(table(&["BACKUP", "COLLECTION", "POINT", "AGE", "DOCS", "SIZE", "CLOUD", "TIME"], &rows, width));
    }
    app.selected_point = selected;
    lines
}
