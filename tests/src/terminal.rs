//! A shell in an 80x24 tmux window, on a server of its own.

use std::time::Instant;

use crate::shell::{Ran, pause, quoted, run};

pub struct Terminal(tempfile::TempDir);

impl Terminal {
    pub fn running(line: &str) -> Self {
        let terminal = Self(tempfile::tempdir().unwrap());
        terminal.tmux("new-session -d -x 80 -y 24 env LANG=C.UTF-8 PS1=$ bash --norc").ok();
        terminal.enter(line);
        terminal
    }

    pub fn tmux(&self, line: &str) -> Ran {
        run(&format!("tmux -u -f /dev/null -S {}/socket {line}", self.0.path().display()))
    }

    pub fn enter(&self, text: &str) {
        self.tmux(&format!("send-keys -l {}", quoted(text))).ok();
        self.press("Enter");
    }

    pub fn press(&self, keys: &str) {
        self.tmux(&format!("send-keys {keys}")).ok();
    }

    pub fn screen(&self) -> String {
        self.tmux("capture-pane -p").ok()
    }

    /// Waits for the words, and returns the screen.
    #[track_caller]
    pub fn shows(&self, words: &str) -> String {
        let began = Instant::now();
        loop {
            let screen = self.screen();
            if screen.contains(words) {
                return screen;
            }
            assert!(began.elapsed().as_secs() < 240, "{words:?} never came on the screen:\n{screen}");
            pause(0.2);
        }
    }

    /// The process that the shell is running.
    pub fn program(&self) -> String {
        run(&format!("pgrep -P {}", self.tmux("display -p '#{pane_pid}'").ok().trim())).ok().trim().into()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        drop(self.tmux("kill-server"));
    }
}
