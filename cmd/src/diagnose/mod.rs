//! The commands that only look: `status`, `check`, `explain`, `top`, `logs`, `history`, `report` and `ui`.

pub mod check;
pub mod evidence;
pub mod explain;
pub mod findings;
pub mod holdings;
pub mod logs;
pub mod report;
pub mod status;
pub mod summary;
pub mod timeline;
pub mod top;
pub mod trial;
pub mod ui;
pub(crate) mod usage_table;
