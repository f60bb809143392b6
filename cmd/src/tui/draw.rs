//! The frame around every tab, and the list of clouds.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout};
use ratatui::style::Color;
use ratatui::text::{Line, Text};

use super::app::{App, Tab};
use super::style::{Row, Tone, chosen, hanging, table, window};
use super::{lists, map, overview, plan};
use crate::cluster::NO_CONTROLLER;
use crate::output::{length, local};
use crate::rows::CloudRow;

pub fn draw(frame: &mut Frame, app: &mut App) {
    let (area, width) = (frame.area(), usize::from(frame.area().width));
    let top = top(app, width);
    let parts =
        [Constraint::Length(top.len() as u16), Constraint::Fill(1), Constraint::Length(u16::from(area.height > 4))];
    let [top_area, body_area, foot_area] = Layout::vertical(parts).areas(area);
    let height = usize::from(body_area.height);
    let body = match app.tab {
        _ if app.cloud.is_none() => clouds(app, width, height),
        _ if app.cloud_view.is_none() => vec![Tone::Faint.line(" Reading...")],
        Tab::Overview => overview::lines(app, width, height),
        Tab::Plan => plan::lines(app, width, height),
        Tab::Map => map::lines(app, width, height),
        Tab::Events => lists::events(app, width, height),
        Tab::Log => lists::log(app, width, height),
        Tab::Top => super::top::lines(app, width, height),
        Tab::Check => lists::findings(app, width, height),
        Tab::Backups => lists::backups(app, width, height),
    };
    frame.render_widget(Text::from(top), top_area);
    frame.render_widget(Text::from(body), body_area);
    frame.render_widget(foot(app), foot_area);
    if let Some(dialog) = &mut app.dialog {
        dialog.draw(frame, app.is_readonly);
    }
    if !app.has_colour {
        frame.buffer_mut().content.iter_mut().for_each(|cell| cell.fg = Color::Reset);
    }
}

fn top(app: &App, width: usize) -> Vec<Line<'static>> {
    let mut title = vec![Tone::Strong.span(
        app.cloud.as_ref().map_or(" SolrClouds".into(), |names| format!(" {}/{}", names.namespace, names.cloud)),
    )];
    let mut warnings = Vec::new();
    if let Some((cloud_view, summary)) = app.cloud_view.as_ref().zip(app.summary.as_ref()) {
        let (state, ready) = (summary.title(), cloud_view.cloud_state().pods.iter().filter(|pod| pod.ready).count());
        title.extend([Tone::Plain.span("  "), chosen(Tone::of_state(state).span(format!(" {state} ")))]);
        title.push(Tone::Plain.span(format!(
            "  Solr {}  {ready}/{} pods",
            cloud_view.version(),
            cloud_view.snapshot.spec().pod_count()
        )));
        match () {
            () if app.is_report => {
                warnings.push((Tone::Warn, format!("REPORT from {}", local(cloud_view.snapshot.now))))
            }
            () if cloud_view.snapshot.is_run_by_apache() => title.push(Tone::Faint.span("  Apache operator")),
            () if app.lacks_controller => warnings.push((Tone::Bad, NO_CONTROLLER.into())),
            () => {}
        }
    }
    if let Some((since, why)) = app.staleness() {
        warnings.insert(
            0,
            (Tone::Bad, format!("STALE for {}, reconnecting: {why}", length(app.now.duration_since(since)))),
        );
    }
    let tab = |(tab, number): (Tab, u8)| match tab == app.tab {
        true => chosen(Tone::Strong.span(format!("[{number} {tab:?}]"))),
        false => Tone::Plain.span(format!(" {number} {tab:?} ")),
    };
    let tabs = app
        .cloud
        .as_ref()
        .map(|_| Line::from_iter([Tone::Plain.span(" ")].into_iter().chain(Tab::ALL.into_iter().zip(1..).map(tab))));
    let warnings = warnings.into_iter().flat_map(|(tone, text)| hanging(vec![tone.span(" ! ")], tone, &text, width, 1));
    [Line::from(title)].into_iter().chain(tabs).chain(warnings).collect()
}

fn foot(app: &App) -> Line<'static> {
    if app.is_filtering || !app.filter.is_empty() {
        let hint = if app.is_filtering { "_   Enter keeps it, Esc clears it" } else { "   Esc clears it" };
        return Line::from_iter([Tone::Strong.span(format!(" /{}", app.filter)), Tone::Faint.span(hint)]);
    }
    if let Some(notice) = app.notice() {
        return Tone::Good.line(format!(" {notice}"));
    }
    let pause = if app.cloud_view.as_ref().is_some_and(|cloud_view| cloud_view.snapshot.is_paused()) {
        "resume"
    } else {
        "pause"
    };
    let own = match () {
        () if app.cloud.is_none() => vec![("Enter", "open")],
        () if app.tab == Tab::Top && app.is_readonly => vec![("Enter", "open"), ("o", "sort")],
        () if app.tab == Tab::Top => {
            vec![("Enter", "open"), ("o", "sort"), ("b/B", "rebalance"), ("m", "move"), ("f", "repair")]
        }
        () if app.is_readonly => vec![("Tab", "next"), ("", "(read-only)")],
        () if app.tab == Tab::Check => vec![("f", "repair"), ("b/B", "rebalance"), ("a", "back up"), ("u", "undo")],
        () if app.tab == Tab::Backups => vec![("a", "back up now"), ("i", "restore")],
        () => vec![("r/R", "restart"), ("t/T", "later"), ("s", "schedule"), ("e", "evict"), ("p", pause)],
    };
    let keys = [("?", "help"), ("q", "quit"), ("/", "filter")].into_iter().chain(own);
    keys.flat_map(|(key, what)| [Tone::Strong.span(format!(" {key}")), Tone::Faint.span(format!(" {what}"))]).collect()
}

fn clouds(app: &App, width: usize, height: usize) -> Vec<Line<'static>> {
    let (Some(clouds), choices) = (&app.clouds, app.choices()) else { return vec![Tone::Faint.line(" Reading...")] };
    if choices.is_empty() {
        return vec![Tone::Plain.line(" No SolrCloud here. -A looks in every namespace.")];
    }
    let shown = window(
        choices.len(),
        choices.iter().position(|choice| *choice == app.selected).unwrap_or(0),
        height.saturating_sub(1),
    );
    let row = |&index: &usize| Row {
        cells: clouds[index].cells().into(),
        accents: vec![(2, Tone::of_state(clouds[index].state))],
        is_selected: index == app.selected,
    };
    table(&CloudRow::HEADER, &choices[shown].iter().map(row).collect::<Vec<_>>(), width)
}
