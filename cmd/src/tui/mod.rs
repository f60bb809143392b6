//! The live screen. `feed` reads in the background, `app` holds the state and takes the keys, and `draw` shows it.

mod actions;
mod app;
mod dialog;
mod draw;
mod feed;
mod figures;
pub(crate) mod help;
mod keys;
mod lists;
mod log_line;
mod map;
mod messages;
mod overview;
mod plan;
mod style;
#[cfg(test)]
mod tests;
mod top;

use std::io::IsTerminal;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use crossterm::event::{Event, EventStream, KeyEventKind};
use futures::StreamExt;
use jiff::Timestamp;
use solrcloud_core::cloud::names::Names;
use tokio::sync::mpsc;
use tokio::task::JoinSet;

use self::messages::Effect;
use crate::cloud_view::CloudView;
use crate::cluster::{Connection, Session};
use crate::files;
use crate::flags::{Scope, Target};

pub use self::app::{App, Tab};
pub use self::draw::draw;
pub use self::messages::Update;

#[derive(clap::Args)]
#[command(
    after_help = "Press ? inside for the keys.\n\nExamples:\n  kubectl solr watch books\n  kubectl solr watch -A --readonly"
)]
pub struct Args {
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    scope: Scope,
    /// Remove every action
    #[arg(long)]
    readonly: bool,
    /// Open a file from `kubectl solr report`, not a cluster
    #[arg(long, value_name = "FILE", conflicts_with_all = ["name", "all_namespaces", "selector"])]
    report: Option<PathBuf>,
}

pub(crate) async fn run(args: Args, connection: &Connection) -> Result<()> {
    ensure!(
        std::io::stdout().is_terminal(),
        "watch needs a terminal; `kubectl solr rollout status` follows without one"
    );
    let has_colour = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    let mut app = App::new(args.readonly || args.report.is_some(), has_colour);
    // A credential plugin may prompt, and a wrong name should be an error, so the first calls come before raw mode.
    let session = match &args.report {
        Some(path) => {
            app.open_report(CloudView::of(files::report(path)?));
            None
        }
        None => Some(connect(&args, connection, &mut app).await?),
    };
    let signalled = signalled()?;
    let mut terminal = ratatui::try_init()?;
    let result = tokio::select! {
        result = show(&mut terminal, app, session, &args) => result,
        () = signalled => Ok(()),
    };
    drop(terminal.show_cursor());
    drop(ratatui::try_restore());
    // Its destructor prints, and so panics, once the terminal has hung up.
    std::mem::forget(terminal);
    result
}

async fn connect(args: &Args, connection: &Connection, app: &mut App) -> Result<Session> {
    let session = Session::open(connection).await?;
    if args.target.name.is_some() {
        let cloud = session.target(&args.target).await?;
        cloud.stored().await?;
        app.open(cloud.names);
    } else if let [only] = &session.clouds(args.scope.all_namespaces, args.scope.selector.as_deref()).await?[..] {
        app.open(Names::of(only));
    }
    Ok(session)
}

async fn show(
    terminal: &mut ratatui::DefaultTerminal,
    mut app: App,
    session: Option<Session>,
    args: &Args,
) -> Result<()> {
    let mut input = EventStream::new();
    let (mut clouds, mut log) = (Task::default(), Task::default());
    let (mut findings, mut points) = (Task::default(), Task::default());
    let mut actions = JoinSet::new();
    loop {
        if let Some(session) = &session {
            clouds.keep(Some(app.cloud.clone()), |cloud, updates| {
                let (session, everywhere, selector) =
                    (session.clone(), args.scope.all_namespaces, args.scope.selector.clone());
                async move {
                    match cloud {
                        Some(names) => feed::cloud(session.cloud(names), updates).await,
                        None => feed::clouds(session, everywhere, selector, updates).await,
                    }
                }
            });
            log.keep(app.wanted_log(), |(names, query), updates| feed::log(session.cloud(names), query, updates));
            findings.keep(app.cloud_on(Tab::Check), |names, updates| feed::findings(session.cloud(names), updates));
            points.keep(app.cloud_on(Tab::Backups), |names, updates| feed::points(session.cloud(names), updates));
        }
        app.now = Timestamp::now();
        terminal.draw(|frame| draw(frame, &mut app))?;
        // Nothing is drawn unless something has changed, or a time on the screen would have.
        let tick = Duration::from_secs(if app.shows_seconds() { 1 } else { 30 });
        let mut effect = None;
        tokio::select! {
            biased;
            event = input.next() => match event.transpose()? {
                Some(Event::Key(key)) if key.kind != KeyEventKind::Release => effect = app.press(key),
                Some(_) => {}
                None => return Ok(()),
            },
            Some(Ok(update)) = actions.join_next() => app.take(vec![update], Timestamp::now()),
            updates = clouds.next() => app.take(updates, Timestamp::now()),
            updates = log.next() => app.take(updates, Timestamp::now()),
            updates = findings.next() => app.take(updates, Timestamp::now()),
            updates = points.next() => app.take(updates, Timestamp::now()),
            () = tokio::time::sleep(tick) => {}
        }
        match (effect, session.as_ref().zip(app.cloud.clone())) {
            (Some(Effect::Quit), _) => return Ok(()),
            (Some(Effect::Propose(id, intent)), Some((session, names))) => {
                drop(actions.spawn(actions::propose(session.cloud(names), id, intent)))
            }
            (Some(Effect::Make(proposal)), Some((session, names))) => {
                drop(actions.spawn(actions::make(session.cloud(names), proposal)))
            }
            _ => {}
        }
    }
}

/// A feed that runs while its subject stays the same. Each has its own channel, so none outlives its subject.
struct Task<Subject> {
    subject: Option<Subject>,
    running: Option<(JoinSet<()>, mpsc::Receiver<Update>)>,
}

impl<Subject> Default for Task<Subject> {
    fn default() -> Self {
        Self { subject: None, running: None }
    }
}

impl<Subject: Clone + PartialEq> Task<Subject> {
    const BATCH: usize = 256;

    fn keep<F: Future<Output = ()> + Send + 'static>(
        &mut self,
        subject: Option<Subject>,
        start: impl FnOnce(Subject, mpsc::Sender<Update>) -> F,
    ) {
        if self.subject != subject {
            self.subject = subject.clone();
            self.running = subject.map(|subject| {
                let (sender, receiver) = mpsc::channel(Self::BATCH);
                (JoinSet::from_iter([start(subject, sender)]), receiver)
            });
        }
    }

    async fn next(&mut self) -> Vec<Update> {
        let mut updates = Vec::new();
        if let Some((_, receiver)) = &mut self.running {
            receiver.recv_many(&mut updates, Self::BATCH).await;
        }
        if updates.is_empty() { std::future::pending().await } else { updates }
    }
}

#[cfg(unix)]
fn signalled() -> Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let kinds = [SignalKind::terminate(), SignalKind::interrupt(), SignalKind::hangup(), SignalKind::quit()];
    let mut signals = kinds.into_iter().map(signal).collect::<Result<Vec<_>, _>>()?;
    Ok(async move { drop(futures::future::select_all(signals.iter_mut().map(|signal| Box::pin(signal.recv()))).await) })
}

#[cfg(not(unix))]
fn signalled() -> Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}
