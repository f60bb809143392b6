//! Users' settings as text for a message, without what may be a secret.

use serde_json::Value;

const SECRET_WORDS: [&str; 8] = ["pass", "pwd", "secret", "token", "key", "credential", "auth", "cert"];
const LONGEST_VALUE: usize = 80;

/// Whether the text has a word that the name of a secret would have.
pub fn may_be_secret(text: &str) -> bool {
    let text = text.to_lowercase();
    SECRET_WORDS.iter().any(|word| text.contains(word))
}

/// "name=value" for a setting in Solr, or the name alone. A URL can have a password before its `@`.
pub fn shown_setting(name: &str, value: &str) -> String {
    let is_hidden = may_be_secret(name) || may_be_secret(value) || value.contains('@') || value.len() > LONGEST_VALUE;
    if is_hidden { name.into() } else { format!("{name}={value}") }
}

/// The same for a JVM flag or a variable, where secrets are usual. Only a short number or a switch is shown.
pub fn shown_variable(name: &str, value: &str) -> String {
    let is_plain = (value.len() < 8 && value.parse::<f64>().is_ok()) || value.parse::<bool>().is_ok();
    if is_plain { shown_setting(name, value) } else { name.into() }
}

/// Each value in a JSON file, with its path.
pub fn settings_in(file: &Value) -> Vec<String> {
    fn walk(path: &str, value: &Value, found: &mut Vec<String>) {
        match value {
            // Solr keeps a version under the empty key, and repeats a plugin's name inside it.
            Value::Object(fields) => fields
                .iter()
                .filter(|(key, _)| !matches!(key.as_str(), "" | "name"))
                .for_each(|(key, value)| walk(format!("{path}.{key}").trim_start_matches('.'), value, found)),
            Value::Array(items) => items.iter().for_each(|item| walk(path, item, found)),
            Value::String(text) => found.push(shown_setting(path, text)),
            other => found.push(shown_setting(path, &other.to_string())),
        }
    }
    let mut found = Vec::new();
    walk("", file, &mut found);
    found
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_value_that_may_be_a_secret_is_left_out() {
        let handler = json!({ "name": "/a", "fq": ["x:1"], "Password": 7, "url": "jdbc://u:p@db", "db": "a?pwd=b" });
        let mut shown = settings_in(&json!({ "/a": handler }));
        shown.sort();
        assert_eq!(shown, ["/a.Password", "/a.db", "/a.fq=x:1", "/a.url"]);
        let flags = [("-Dtime", "-1"), ("-Ddb", "hunter2"), ("PIN", "123456789"), ("DB_PASS", "1234")];
        assert_eq!(flags.map(|(name, value)| shown_variable(name, value)), ["-Dtime=-1", "-Ddb", "PIN", "DB_PASS"]);
    }
}
