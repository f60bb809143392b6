//! Puts each cause before its symptoms.

use super::finding::Finding;

/// Each cause, followed by its symptoms. An outage comes first, and then the worst.
pub fn folded(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort_by_key(|finding| (finding.code, finding.severity));
    let mut groups: Vec<Vec<Finding>> = Vec::new();
    for finding in findings {
        let Some(group) = groups.iter_mut().find(|group| explains(&group[0], &finding)) else {
            groups.push(vec![Finding { explains: Vec::new(), explained_by: None, ..finding }]);
            continue;
        };
        group[0].explains.push(finding.code);
        group[0].explains.dedup();
        group.push(Finding { explains: Vec::new(), explained_by: Some(group[0].code), ..finding });
    }
    groups.sort_by_cached_key(|all| (!all.iter().any(Finding::is_outage), all.iter().map(|it| it.severity).min()));
    groups.concat()
}

fn explains(cause: &Finding, symptom: &Finding) -> bool {
    let collections = cause.subject.collection().zip(symptom.subject.collection());
    cause.code < symptom.code && cause.code.explains(symptom.code) && collections.is_none_or(|(a, b)| a == b)
}
