//! The keys, as the help lists them.

pub const MOVING: [(&str, &str); 8] = [
    ("1-5, Tab", "Overview, Plan, Map, Events, Log"),
    ("↑ ↓ j k", "select a pod, or scroll"),
    ("← → h l", "select a pod in the map and the log"),
    ("PgUp PgDn g G", "a page; the top; the end"),
    ("Enter", "open the cloud; find the pod in the map"),
    ("/", "filter"),
    ("Esc", "clear the filter; back to the list of clouds"),
    ("q, Ctrl-C", "leave"),
];

pub const ACTING: [(&str, &str); 5] = [
    ("r, R", "restart the pod, or the cloud"),
    ("t, T", "the same, at a time"),
    ("s", "set the schedule of restarts"),
    ("e", "evict the pod's replicas, or release it"),
    ("p", "pause or resume"),
];
