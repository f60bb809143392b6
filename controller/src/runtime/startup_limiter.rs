//! Staggers the first pass over each cloud. It applies every object, and all clouds at once would fill memory.

use std::pin::pin;
use std::time::Duration;

use tokio::sync::Semaphore;

const AT_ONCE: usize = 4;
/// A pass that waits for a hung Solr goes on without its turn.
const LONGEST_TURN: Duration = Duration::from_secs(2);

pub struct StartupLimiter(Semaphore);

impl Default for StartupLimiter {
    fn default() -> Self {
        Self(Semaphore::new(AT_ONCE))
    }
}

impl StartupLimiter {
    pub async fn take<T>(&self, work: impl Future<Output = T>) -> T {
        let (mut work, turn) = (pin!(work), self.0.acquire().await);
        let in_time = tokio::time::timeout(LONGEST_TURN, &mut work).await;
        drop(turn);
        match in_time {
            Ok(result) => result,
            Err(_) => work.await,
        }
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;
    use futures::future::join_all;

    use super::*;

    #[tokio::test]
    async fn hung_work_gives_up_its_turn_and_still_finishes() {
        let (limiter, release) = (StartupLimiter::default(), Semaphore::new(0));
        let mut hung = pin!(join_all((0..AT_ONCE).map(|_| limiter.take(release.acquire()))));
        assert!(hung.as_mut().now_or_never().is_none());
        assert!(limiter.take(async {}).now_or_never().is_none(), "every turn is taken");

        let next = limiter.take(async { release.add_permits(AT_ONCE) });
        let (finished, ()) = tokio::time::timeout(LONGEST_TURN * 30, futures::future::join(hung, next)).await.unwrap();
        assert!(finished.iter().all(Result::is_ok));
    }
}
