//! One pod of the world, and the Solr process in it.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Life {
    /// With the seconds that are left of it.
    Terminating(u32),
    Starting(u32),
    Crashed(u32),
    Running,
}

#[derive(Clone, Debug)]
pub struct Pod {
    pub life: Life,
    /// None for a pod that was there from the start.
    pub created_at: Option<u32>,
    pub is_outdated: bool,
    pub leaving_since: Option<u32>,
    pub running_since: Option<u32>,
    /// For so many more seconds ZooKeeper takes a killed process for live, with its replicas as they were.
    pub ghost: u32,
    /// For so many more seconds the kubelet takes a killed process for ready.
    pub unnoticed: u32,
    /// For so many more seconds its ZooKeeper session has expired: it is not live, and still answers queries.
    pub expired: u32,
    /// For so many more seconds it is in a GC pause.
    pub paused: u32,
    /// How long that pause has lasted.
    pub paused_for: u32,
    /// For so many more seconds the controller, and nobody else, cannot reach it.
    pub cut_off: u32,
    /// Its readiness probe has noticed the expiry or the pause.
    pub is_unready: bool,
    pub is_cordoned: bool,
    pub is_misnamed: bool,
    pub is_evicted: bool,
    /// Its eviction may delete a replica that no pod can take.
    pub may_drop: bool,
    pub deletions: u32,
}

impl Pod {
    pub fn new(life: Life) -> Self {
        let no = false;
        Self {
            life,
            created_at: None,
            is_outdated: no,
            leaving_since: None,
            running_since: None,
            ghost: 0,
            unnoticed: 0,
            expired: 0,
            paused: 0,
            paused_for: 0,
            cut_off: 0,
            is_unready: no,
            is_cordoned: no,
            is_misnamed: no,
            is_evicted: no,
            may_drop: no,
            deletions: 0,
        }
    }

    pub fn runs(&self) -> bool {
        self.life == Life::Running
    }

    pub fn is_live(&self) -> bool {
        (self.runs() && self.expired == 0) || self.ghost > 0
    }

    pub fn answers_queries(&self) -> bool {
        self.runs() && self.paused == 0
    }

    /// Whether it takes part in writes, recoveries and elections.
    pub fn is_connected(&self) -> bool {
        self.answers_queries() && self.expired == 0
    }

    pub fn is_callable(&self) -> bool {
        self.is_connected() && self.cut_off == 0
    }
}
