//! What each key does.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use solrcloud_core::model::names::Names;

use super::app::{App, Tab};
use super::dialog::Dialog;
use super::messages::{Effect, Intent};

const PAGE: isize = 10;

/// Up or down, and how far.
pub fn motion(code: KeyCode) -> Option<isize> {
    Some(match code {
        KeyCode::Up | KeyCode::Char('k') => -1,
        KeyCode::Down | KeyCode::Char('j') => 1,
        KeyCode::PageUp => -PAGE,
        KeyCode::PageDown | KeyCode::Char(' ') => PAGE,
        KeyCode::Home | KeyCode::Char('g') => -isize::MAX,
        KeyCode::End | KeyCode::Char('G') => isize::MAX,
        _ => return None,
    })
}

pub fn edit(text: &mut String, key: KeyEvent) {
    match (key.code, key.modifiers.contains(KeyModifiers::CONTROL)) {
        (KeyCode::Char('u'), true) => text.clear(),
        (KeyCode::Backspace, _) | (KeyCode::Char('h'), true) => drop(text.pop()),
        (KeyCode::Char(typed), false) => text.push(typed),
        _ => {}
    }
}

impl App {
    pub fn press(&mut self, key: KeyEvent) -> Option<Effect> {
        let has_control = key.modifiers.contains(KeyModifiers::CONTROL);
        if has_control && key.code == KeyCode::Char('c') {
            return Some(Effect::Quit);
        }
        if let Some(dialog) = self.dialog.take() {
            return self.answer(dialog, key);
        }
        if self.is_filtering {
            self.is_filtering = !matches!(key.code, KeyCode::Enter | KeyCode::Esc);
            if key.code == KeyCode::Esc {
                self.filter.clear()
            } else {
                edit(&mut self.filter, key)
            }
            self.scroll = 0;
            self.select(0);
            return None;
        }
        let has_pod_column = matches!(self.tab, Tab::Map | Tab::Log);
        match (key.code, motion(key.code)) {
            _ if has_control => {}
            (KeyCode::Char('q'), _) => return Some(Effect::Quit),
            (KeyCode::Char('?'), _) => self.dialog = Some(Dialog::Help),
            (KeyCode::Char('/'), _) => self.is_filtering = true,
            (KeyCode::Esc, _) if !self.filter.is_empty() => self.filter.clear(),
            (KeyCode::Esc, _) if !self.is_report && self.cloud.is_some() => self.switch_to(None),
            (_, Some(step)) if self.tab == Tab::Overview => self.select(step),
            (_, Some(step)) => {
                self.scroll = self.scroll.saturating_add_signed(if self.tab == Tab::Log { -step } else { step })
            }
            (KeyCode::Enter, _) if self.cloud.is_none() => {
                let row =
                    self.clouds.as_ref()?.get(self.selected).filter(|_| self.choices().contains(&self.selected))?;
                self.open(Names { cloud: row.name.clone(), namespace: row.namespace.clone() });
            }
            _ if self.cloud_view.is_none() => {}
            (KeyCode::Enter, _) => self.show(Tab::Map as usize),
            (KeyCode::Char(digit @ '1'..='5'), _) => self.show(digit as usize - '1' as usize),
            (KeyCode::Left | KeyCode::Char('h'), _) if has_pod_column => self.select(-1),
            (KeyCode::Right | KeyCode::Char('l'), _) if has_pod_column => self.select(1),
            (KeyCode::Tab, _) => self.show(self.tab as usize + 1),
            (KeyCode::BackTab, _) => self.show(self.tab as usize + Tab::ALL.len() - 1),
            (KeyCode::Char(letter), _) if !self.is_readonly => return self.act(letter),
            _ => {}
        }
        None
    }

    fn show(&mut self, tab: usize) {
        (self.tab, self.scroll, self.filter) = (Tab::ALL[tab % Tab::ALL.len()], 0, String::new());
        self.log.clear();
    }

    fn select(&mut self, step: isize) {
        let choices = self.choices();
        let at = choices.iter().position(|choice| *choice == self.selected).unwrap_or(0).saturating_add_signed(step);
        let chosen = choices.get(at).or(choices.last()).copied().unwrap_or(self.selected);
        if std::mem::replace(&mut self.selected, chosen) != chosen && self.tab == Tab::Log {
            self.show(Tab::Log as usize);
        }
    }

    fn act(&mut self, letter: char) -> Option<Effect> {
        let intent = match letter {
            'r' => Intent::Restart { pod: Some(self.selected_pod()?), at: None },
            'R' => Intent::Restart { pod: None, at: None },
            't' => Intent::Restart { pod: Some(self.selected_pod()?), at: Some(String::new()) },
            'T' => Intent::Restart { pod: None, at: Some(String::new()) },
            's' => Intent::Schedule(
                self.cloud_view.as_ref()?.snapshot.spec().update_strategy.restart_schedule.clone().unwrap_or_default(),
            ),
            'e' => Intent::Evict(self.selected_pod()?),
            'p' => Intent::TogglePause,
            _ => return None,
        };
        if matches!(intent, Intent::Restart { at: Some(_), .. } | Intent::Schedule(_)) {
            self.dialog = Some(Dialog::Input(intent));
            return None;
        }
        Some(self.ask_for(intent))
    }

    fn ask_for(&mut self, intent: Intent) -> Effect {
        (self.dialog, self.proposals) = (Some(Dialog::Waiting), self.proposals + 1);
        Effect::Propose(self.proposals, intent)
    }

    fn answer(&mut self, mut dialog: Dialog, key: KeyEvent) -> Option<Effect> {
        match (&mut dialog, key.code) {
            (_, KeyCode::Esc) | (Dialog::Help | Dialog::Message(_), _) => return None,
            (Dialog::Input(intent), KeyCode::Enter) => return Some(self.ask_for(intent.clone())),
            (Dialog::Input(Intent::Restart { at: Some(text), .. } | Intent::Schedule(text)), _) => edit(text, key),
            (_, KeyCode::Char('q' | 'n')) | (Dialog::Confirm { is_yes: false, .. }, KeyCode::Enter) => return None,
            (Dialog::Confirm { .. }, KeyCode::Enter) => {
                let Dialog::Confirm { proposal, .. } = dialog else { return None };
                return Some(Effect::Make(proposal));
            }
            (Dialog::Confirm { is_yes, .. }, KeyCode::Tab | KeyCode::BackTab) => *is_yes = !*is_yes,
            (Dialog::Confirm { is_yes, .. }, KeyCode::Right | KeyCode::Char('l' | 'y')) => *is_yes = true,
            (Dialog::Confirm { is_yes, .. }, KeyCode::Left | KeyCode::Char('h')) => *is_yes = false,
            (Dialog::Confirm { scroll, .. }, code) => *scroll = scroll.saturating_add_signed(motion(code).unwrap_or(0)),
            _ => {}
        }
        self.dialog = Some(dialog);
        None
    }
}
